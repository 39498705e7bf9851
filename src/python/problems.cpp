// Problems, and what Python sets in them beyond a problem file's keys.
#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace hiptune::python {
namespace {

using Path = std::filesystem::path;

Problem load_problem(const std::string& name, const Tuner::Given& flags) {
  for (const Tuner& tuner : built_in_host_tuners()) {
    if (tuner.name != name) continue;
    for (const auto& flag : flags) {
      if (std::ranges::count(tuner.flags, flag.first, &Tuner::Flag::name) == 0)
        throw InputError("flags: " + name + " has no flag '" + flag.first + "'");
    }
    return tuner.make(flags);
  }
  if (!flags.empty()) throw InputError("flags: " + name + " has none");
  return Problem::load(name);
}

void set_check(Problem& problem, std::map<std::string, Data> copies, nb::handle function) {
  problem.definition().host.callback = {
      .kind = DeviceCallback::Kind::check,
      .copies = std::move(copies),
      .run = [held = PythonFunction(function)] {
        return held.with_lock([](nb::handle call) { return nb::cast<std::string>(call()); });
      }};
}

void set_preparer(Problem& problem, nb::handle function, std::vector<std::string> names) {
  const auto prepare = [held = PythonFunction(function)](const Scope& scope) {
    return Preparation{.values = held.with_lock([&](nb::handle call) {
      return assignment_from(call(dictionary_of(scope)));
    })};
  };
  problem.prepare(prepare, std::move(names));
}

void set_generator(Problem& problem, nb::handle function) {
  problem.definition().host.generate_source =
      [held = PythonFunction(function)](const Assignment& values) {
        return held.with_lock(
            [&](nb::handle call) { return nb::cast<Path>(call(dictionary_of(values))); });
      };
}

BufferArgument& buffer_named(Problem& problem, const std::string& name) {
  std::vector<Argument>& arguments = problem.definition().arguments;
  const auto place = std::ranges::find(arguments, name, &Argument::name) - arguments.begin();
  return std::get<BufferArgument>(arguments.at(place).kind);
}

void set_array(Problem& problem, const std::string& name, int rank, bool is_strided,
               bool may_be_output) {
  problem.array(name, {.rank = rank, .is_strided = is_strided});
  buffer_named(problem, name).may_be_output = may_be_output;
}

nb::list list_of(const std::vector<KernelParameter>& parameters) {
  nb::list all;
  for (const auto& [name, type, is_pointer, is_const, spelling, members] : parameters)
    all.append(nb::make_tuple(name, type ? std::optional(name_of(*type)) : std::nullopt, is_pointer,
                              is_const, spelling, list_of(members)));
  return all;
}

nb::list parameters_of_launcher(const Problem& problem, nb::dict given) {
  LauncherOptions options;
  take_launcher_options(given, options);
  return list_of(launcher_parameters(problem, options));
}

}  // namespace

void bind_problems(nb::module_& module) {
  using HostBytes = nb::ndarray<const std::uint8_t, nb::c_contig, nb::device::cpu>;
  nb::class_<Data>(module, "Data").def("__init__", [](Data* self, const HostBytes& bytes) {
    new (self) Data(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  });
  nb::class_<Problem>(module, "Problem")
      .def_static("load", load_problem)
      .def_static("parse", [](std::string_view text,
                              const Path& file) { return Problem::parse(text, {.file = file}); })
      .def("make_lenient",
           [](Problem& problem) {
             problem.definition().leniency = {.parameters_anywhere = true, .partial_results = true};
           })
      .def("name", [](const Problem& problem) { return problem.definition().name; })
      .def("has_records",
           [](const Problem& problem) { return !problem.definition().records.empty(); })
      .def("precisions",
           [](const Problem& problem) {
             std::vector<std::string> names;
             for (const Precision& one : problem.definition().precisions)
               names.emplace_back(one.name);
             return names;
           })
      .def("kernel_parameters",
           [](const Problem& problem) {
             const auto declared = kernel_parameters(problem);
             return declared ? nb::object(list_of(*declared)) : nb::none();
           })
      .def("template_parameters", kernel_template_parameters)
      .def("launcher_parameters", parameters_of_launcher)
      .def(
          "set_source",
          [](Problem& problem, const Path& file, std::optional<std::string> text) {
            problem.definition().source = file;
            problem.definition().source_text = std::move(text);
          },
          nb::arg(), nb::arg().none())
      .def("set_reference_identity",
           [](Problem& problem, std::string identity) {
             problem.definition().host.reference_identity = std::move(identity);
           })
      .def("set_array", set_array)
      .def("set_check", set_check)
      .def("set_preparer", set_preparer)
      .def("set_generator", set_generator)
      .def("set_expected", [](Problem& problem, const std::string& name, Data data) {
        buffer_named(problem, name).expected = std::move(data);
      });
}

}  // namespace hiptune::python
