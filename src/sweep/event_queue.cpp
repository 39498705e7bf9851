#include "sweep/event_queue.hpp"

#include <algorithm>
#include <utility>

namespace hiptune {

void EventQueue::add(Event event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(std::move(event));
}

void EventQueue::add_whole(void (Observer::*method)(const Results&), const Results& results) {
  add([this, method, results](Observer& observer) {
    delivered_ = results;
    (observer.*method)(results);
  });
}

void EventQueue::on_note(std::string_view note) {
  add([text = std::string(note)](Observer& observer) { observer.on_note(text); });
}

void EventQueue::on_launch(const Trial& trial) {
  add([trial](Observer& observer) { observer.on_launch(trial); });
}

/// A copy of all results for each trial would grow with the square of their number.
void EventQueue::on_trial(const Results& results) {
  add([this, trial = results.trials.back(), warnings = results.warnings](Observer& observer) {
    delivered_.value().trials.push_back(trial);
    delivered_->warnings = warnings;
    observer.on_trial(*delivered_);
  });
  const std::scoped_lock lock(mutex_);
  has_trials_ = true;
}

void EventQueue::on_revision(const Trial& trial) {
  add([this, trial](Observer& observer) {
    *std::ranges::find(delivered_.value().trials, trial.parameters, &Trial::parameters) = trial;
    observer.on_revision(trial);
  });
}

void EventQueue::on_finish(const Results& results) {
  add([this, results](Observer& observer) {
    delivered_.reset();
    observer.on_finish(results);
  });
}

bool EventQueue::has_trials() {
  const std::scoped_lock lock(mutex_);
  return has_trials_;
}

EventQueue::Event EventQueue::take() {
  const std::scoped_lock lock(mutex_);
  if (events_.empty()) return nullptr;
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

void EventQueue::deliver(Observer& observer) {
  while (const Event event = take()) event(observer);
  if (delivered_) observer.on_tick(*delivered_);
}

}  // namespace hiptune
