// What hiptune.triton needs beyond a Kernel: a compiler in Python, and choices without launches.
#include "placed_launcher.hpp"

namespace hiptune::python {
namespace {

template <class T>
T field(nb::handle object, const char* name) {
  return nb::cast<T>(object.attr(name));
}

std::string bytes_field(nb::handle object, const char* name) {
  const auto bytes = field<nb::bytes>(object, name);
  return {bytes.c_str(), bytes.size()};
}

ExternalLaunch launch_from(nb::handle launch) {
  const auto grid = field<std::vector<std::int64_t>>(launch, "grid");
  return {.job = field<std::string>(launch, "job"),
          .grid = {grid.at(0), grid.at(1), grid.at(2)},
          .zeroed = field<std::vector<std::string>>(launch, "zeroed")};
}

ExternalCode code_from(nb::handle made) {
  if (nb::isinstance<nb::str>(made)) return {.log = nb::cast<std::string>(made)};
  KernelInterface kernel{.threads_per_block = field<std::int64_t>(made, "threads_per_block"),
                         .shared_bytes = field<std::int64_t>(made, "shared_bytes"),
                         .blocks_per_cluster = field<std::int64_t>(made, "blocks_per_cluster"),
                         .cooperative = field<bool>(made, "cooperative"),
                         .coarse_rounding = field<double>(made, "coarse_rounding"),
                         .has_atomics = field<bool>(made, "has_atomics"),
                         .intermediate_rounding = field<double>(made, "intermediate_rounding")};
  for (const nb::handle argument : made.attr("arguments")) {
    kernel.arguments.push_back({field<std::string>(argument, "buffer"),
                                bytes_field(argument, "value"),
                                field<std::int64_t>(argument, "scratch_bytes_per_block")});
  }
  return {bytes_field(made, "code"), field<std::string>(made, "symbol"), std::move(kernel)};
}

/// hiptune._native.Compiler describes `compiler`.
void set_compiler(Problem& problem, nb::handle compiler, nb::handle first) {
  const PythonFunction held(compiler);
  ProblemDefinition& definition = problem.definition();
  definition.warns = false;
  definition.origin.default_values = assignment_from(first);
  definition.host.compiler = {
      .identity = field<std::string>(compiler, "identity"),
      .variant = field<std::string>(compiler, "variant"),
      .plan =
          [held](const Assignment& parameters) {
            return held.with_lock([&](nb::handle own) {
              return launch_from(own.attr("plan")(dictionary_of(parameters)));
            });
          },
      .fork =
          [held](const std::filesystem::path& scratch) {
            return held.with_lock(
                [&](nb::handle own) { return nb::cast<int>(own.attr("fork")(scratch)); });
          },
      .compile =
          [held](const std::string& job) {
            return held.with_lock(
                [&](nb::handle own) { return code_from(own.attr("compile")(job)); });
          }};
}

/// Serves the calls that have the same constants, and remembers a label for each choice.
class Chooser {
 public:
  /// Returns the label of the choice that covers the call, or None where Python must see to it.
  nb::object recall(const nb::tuple& values) {
    PythonCall call;
    try {
      if (!call.read(values, true)) return nb::none();
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_Exception)) return nb::none();
      throw;
    }
    call.part_by_specialization();
    const auto found = routes_.find(call.kind());
    if (found == routes_.end()) return nb::none();
    void* const queue = call.stream(nb::none());
    // The GIL is released below, and another thread may then replace the list.
    const std::shared_ptr<const Routes> routes = found->second;
    for (const Route& route : *routes) {
      call.set_sizes(route.sizes);
      const LaunchChoice* choice = nullptr;
      route.launcher->use(values, [&](Launcher& launcher) {
        choice = launcher.known_choice(queue, call.arguments());
      });
      if (const auto label = labels_.find(choice); label != labels_.end()) return label->second;
    }
    return nb::none();
  }

  /// Searches or checks if it must. `label_of` gets the chosen parameters.
  nb::object choose(const nb::tuple& values, const std::shared_ptr<PlacedLauncher>& placed,
                    const std::vector<std::int64_t>& sizes, nb::handle label_of) {
    PythonCall call(values);
    call.part_by_specialization();
    call.set_sizes(sizes);
    void* const queue = call.stream(nb::none());
    const LaunchChoice* choice = nullptr;
    placed->use(values,
                [&](Launcher& launcher) { choice = &launcher.choose(queue, call.arguments()); });
    add_route(call.kind(), {placed, sizes});
    const nb::object label = label_of(dictionary_of(choice->parameters));
    labels_[choice] = label;
    give_warnings();
    return label;
  }

 private:
  struct Route {
    std::shared_ptr<PlacedLauncher> launcher;
    std::vector<std::int64_t> sizes;

    bool operator==(const Route&) const = default;
  };
  /// Calls of one kind may still need different code, as where a heuristic reads a shape.
  using Routes = std::vector<Route>;

  void add_route(PythonCall::Kind kind, Route route) {
    std::shared_ptr<const Routes>& known = routes_[{kind.begin(), kind.end()}];
    Routes routes = known ? *known : Routes();
    std::erase(routes, route);
    routes.insert(routes.begin(), std::move(route));
    known = std::make_shared<Routes>(std::move(routes));
  }

  ByKind<std::shared_ptr<const Routes>> routes_;
  std::unordered_map<const LaunchChoice*, nb::object> labels_;
};

}  // namespace

void bind_external_kernels(nb::module_& module) {
  module.def("set_compiler", set_compiler);
  nb::class_<Chooser>(module, "Chooser")
      .def(nb::init<>())
      .def("recall", &Chooser::recall)
      .def("choose", &Chooser::choose);
}

}  // namespace hiptune::python
