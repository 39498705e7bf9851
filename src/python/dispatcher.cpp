// The path of a call, from Python's arguments to the Launcher for their types.
#include "placed_launcher.hpp"

namespace hiptune::python {
namespace {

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

  ByKind<std::shared_ptr<const DispatchTarget>> targets_;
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
