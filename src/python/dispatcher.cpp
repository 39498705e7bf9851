// The path of a call, from Python's arguments to the Launcher for their types.
#include <cstring>

#include "call_reader.hpp"
#include "listener.hpp"

namespace hiptune::python {
namespace {

/// The values of the call that this thread is in, which its reference gets.
thread_local nb::handle values_of_thread;
/// A warning may become an exception in Python, so it waits until the launcher is done.
thread_local std::vector<std::string> warnings_of_thread;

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

void give_warnings() {
  if (warnings_of_thread.empty()) return;
  for (const std::string& text : std::exchange(warnings_of_thread, {}))
    nb::module_::import_("hiptune._launchers").attr("warn")(text_of(text));
}

/// Sends each call to the launcher that hiptune.Kernel has made for the first call of its kind.
class Dispatcher {
 public:
  /// Returns false where Python must see to the call.
  bool launch(const nb::tuple& values, nb::handle stream, bool is_vetted) {
    PythonCall call;
    try {
      if (!call.read(values, is_vetted)) return false;
    } catch (const nb::python_error& error) {
      // Python reads the arguments again, and says which one its library refuses.
      if (error.matches(PyExc_Exception)) return false;
      throw;
    }
    const auto found = targets_.find(call.kind());
    if (found == targets_.end()) return false;
    const std::shared_ptr<const DispatchTarget> route = found->second;
    void* const queue = call.stream(stream);
    route->launcher->use(values,
                         [&](Launcher& launcher) { launcher.launch(queue, call.arguments()); });
    call.raise_versions(values, route->written);
    give_warnings();
    return true;
  }

  void add(const nb::tuple& values, std::shared_ptr<PlacedLauncher> launcher,
           std::vector<std::size_t> written) {
    const PythonCall call(values);
    targets_[{call.kind().begin(), call.kind().end()}] =
        std::make_shared<DispatchTarget>(DispatchTarget{std::move(launcher), std::move(written)});
  }

  void clear() { targets_.clear(); }

 private:
  struct DispatchTarget {
    std::shared_ptr<PlacedLauncher> launcher;
    /// The places of the arrays that the kernel writes.
    std::vector<std::size_t> written;
  };

  struct KindOrder {
    using is_transparent = void;
    bool operator()(PythonCall::Kind a, PythonCall::Kind b) const {
      return a.size() != b.size() ? a.size() < b.size()
                                  : std::memcmp(a.data(), b.data(), a.size_bytes()) < 0;
    }
  };

  std::map<std::vector<std::int64_t>, std::shared_ptr<const DispatchTarget>, KindOrder> targets_;
};

nb::dict choose(PlacedLauncher& placed, const nb::tuple& values) {
  const PythonCall call(values);
  void* const queue = call.stream(nb::none());
  Assignment parameters;
  placed.use(values, [&](Launcher& launcher) {
    parameters = launcher.choose(queue, call.arguments()).parameters;
  });
  give_warnings();
  return dictionary_of(parameters);
}

void tune_call(PlacedLauncher& placed, const nb::tuple& values, nb::dict given, nb::handle target) {
  const PythonCall call(values);
  void* const queue = call.stream(nb::none());
  Settings settings = take_settings(given);
  require_all_taken(given);
  Listener listener(target);
  settings.options.observers = {&listener};
  placed.use(values, [&](Launcher& launcher) {
    launcher.tune(queue, call.arguments(), settings.options, settings.session);
  });
  give_warnings();
}

}  // namespace

void bind_launching(nb::module_& module) {
  nb::class_<PlacedLauncher>(module, "Launcher")
      .def(nb::init<const Problem&, const ApplicationDevice&, nb::dict>())
      .def("choose", choose)
      .def("tune", tune_call)
      .def("checks",
           [](PlacedLauncher& self) {
             std::size_t checks = 0;
             self.use({}, [&](Launcher& launcher) { checks = launcher.checks(); });
             return checks;
           })
      .def("wait_for_tuning", [](PlacedLauncher& self) {
        self.use({}, [](Launcher& launcher) { launcher.wait_for_tuning(); });
      });
  nb::class_<Dispatcher>(module, "Dispatcher")
      .def(nb::init<>())
      .def("launch", &Dispatcher::launch, nb::arg(), nb::arg().none(), nb::arg())
      .def("add", &Dispatcher::add)
      .def("clear", &Dispatcher::clear);
}

}  // namespace hiptune::python
