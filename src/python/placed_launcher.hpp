// A launcher as Python holds it.
#pragma once

#include "call_reader.hpp"
#include "listener.hpp"

namespace hiptune::python {

/// The values of the call that this thread is in, which its reference gets.
inline thread_local nb::handle values_of_thread;
/// A warning may become an exception in Python, so it waits until the launcher is done.
inline thread_local std::vector<std::string> warnings_of_thread;

/// A launcher, the device that it is called on, and the Python objects that it calls.
class PlacedLauncher {
 public:
  /// `given` has the keywords of hiptune._launchers, and the options of searches.
  PlacedLauncher(const Problem& problem, const ApplicationDevice& device, nb::dict given)
      : device_(device) {
    LauncherOptions options{
        .on_warning = [](const std::string& text) { warnings_of_thread.push_back(text); }};
    options.on_low_memory = [] {
      const nb::gil_scoped_acquire lock;
      nb::module_::import_("hiptune._launchers").attr("free_cached_memory")();
    };
    take_launcher_options(given, options);
    options.session.backend = device.target().backend;
    take_with(given, "listener",
              [&](nb::handle target) { options.tuning.observers = {&listener_.emplace(target)}; });
    take_with(given, "reference", [&](nb::handle function) {
      options.reference = [this, held = PythonFunction(function)](const ReferenceCall& call) {
        return held.with_lock([&](nb::handle run) { return call_back(run, call); });
      };
    });
    require_all_taken(given);
    const ApplicationDevice::Current current(device_);
    launcher_.emplace(problem, options);
  }
  PlacedLauncher(const PlacedLauncher&) = delete;
  PlacedLauncher& operator=(const PlacedLauncher&) = delete;
  ~PlacedLauncher() {
    // A search in the background may need the GIL to end.
    PyThreadState* const thread = PyEval_SaveThread();
    launcher_.reset();
    PyEval_RestoreThread(thread);
  }

  template <class Work>
  void use(nb::handle values, const Work& work) {
    const nb::handle outer = std::exchange(values_of_thread, values);
    try {
      without_lock([&] {
        std::optional<ApplicationDevice::Current> current;
        if (!device_.is_alone()) current.emplace(device_);
        work(*launcher_);
      });
    } catch (...) {
      values_of_thread = outer;
      throw;
    }
    values_of_thread = outer;
  }

 private:
  std::string call_back(nb::handle run, const ReferenceCall& call) const {
    nb::dict copies;
    for (const auto& [name, shared] : call.copies) copies[name.c_str()] = Memory{device_, shared};
    try {
      return nb::cast<std::string>(run(values_of_thread, copies, call.is_first));
    } catch (const nb::python_error&) {
      pending_interrupt = std::current_exception();
      throw Interrupted();
    }
  }

  ApplicationDevice device_;
  std::optional<Listener> listener_;
  std::optional<Launcher> launcher_;
};

inline void give_warnings() {
  if (warnings_of_thread.empty()) return;
  for (const std::string& text : std::exchange(warnings_of_thread, {}))
    nb::module_::import_("hiptune._launchers").attr("warn")(text_of(text));
}

}  // namespace hiptune::python
