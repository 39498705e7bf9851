// Passes each event of a search on to several observers, in order.
#pragma once

#include "hiptune/observer.hpp"

namespace hiptune {

class ObserverList : public Observer {
 public:
  explicit ObserverList(std::vector<Observer*> observers) : observers_(std::move(observers)) {}

  void put_first(Observer& observer) { observers_.insert(observers_.begin(), &observer); }

  void on_note(std::string_view note) override { tell(&Observer::on_note, note); }
  void on_start(const Results& results) override { tell(&Observer::on_start, results); }
  void on_reference(const Results& results) override { tell(&Observer::on_reference, results); }
  void on_launch(const Trial& trial) override { tell(&Observer::on_launch, trial); }
  void on_trial(const Results& results) override { tell(&Observer::on_trial, results); }
  void on_revision(const Trial& trial) override { tell(&Observer::on_revision, trial); }
  void on_tick(const Results& results) override { tell(&Observer::on_tick, results); }
  void on_finish(const Results& results) override { tell(&Observer::on_finish, results); }

 private:
  template <class Event, class Subject>
  void tell(Event event, const Subject& subject) {
    for (Observer* observer : observers_) (observer->*event)(subject);
  }

  std::vector<Observer*> observers_;
};

}  // namespace hiptune
