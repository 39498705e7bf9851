// Tells a Python object how a search goes.
#pragma once

#include "bindings.hpp"

namespace hiptune::python {

/// An exception from the object, such as Ctrl-C's, ends the search in good order, and
/// without_lock() raises it afterwards.
class Listener : public Observer {
 public:
  explicit Listener(nb::handle target) : target_(target) {}

  void on_start(const Results& results) override {
    tell([&](nb::handle target) {
      target.attr("on_start")(results.run.name, results.run.planned, results.run.target.name);
      for (const Trial& trial : results.trials) target.attr("on_trial")(to_python(trial));
    });
  }
  void on_trial(const Results& results) override {
    tell([&](nb::handle target) { target.attr("on_trial")(to_python(results.trials.back())); });
  }
  void on_note(std::string_view note) override {
    tell([&](nb::handle target) { target.attr("on_note")(text_of(note)); });
  }
  void on_tick(const Results& /*results*/) override {
    tell([](nb::handle /*target*/) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    if (pending_interrupt) throw Interrupted();
  }
  void on_finish(const Results& results) override {
    tell([&](nb::handle target) { target.attr("on_finish")(Results(results)); });
  }

 private:
  template <class Message>
  void tell(const Message& message) {
    target_.with_lock([&](nb::handle target) {
      try {
        message(target);
      } catch (const nb::python_error&) {
        if (!pending_interrupt) pending_interrupt = std::current_exception();
      }
    });
  }

  PythonFunction target_;
};

/// Runs `work` without the GIL, and raises what a Python function has interrupted it with.
template <class Work>
void without_lock(const Work& work) {
  try {
    const nb::gil_scoped_release unlocked;
    work();
  } catch (...) {
    if (!pending_interrupt) throw;
  }
  if (pending_interrupt) std::rethrow_exception(std::exchange(pending_interrupt, nullptr));
}

}  // namespace hiptune::python
