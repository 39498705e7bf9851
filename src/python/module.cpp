// The module hiptune._native, on which the Python package is built.
#include <regex>

#include "bindings.hpp"

namespace hiptune::python {

std::string in_python_words(std::string text) {
  for (const auto& [option, keyword] :
       {std::pair<std::string_view, std::string_view>{"SessionOptions::devices", "device"},
        {"SessionOptions::compile_workers", "workers"},
        {"Options::parameter_values", "values"},
        {"Options::time_limit_s", "time_limit"},
        {"Options::launch_timeout_s", "timeout"},
        {"LauncherOptions::", ""},
        {"SessionOptions::", ""},
        {"SweepOptions::", ""},
        {"Options::", ""}}) {
    for (std::size_t at = 0; (at = text.find(option, at)) != std::string::npos;)
      text.replace(at, option.size(), keyword);
  }
  return text;
}

std::string in_words_of_kernel(std::string text) {
  for (const auto& [pattern, words] :
       {std::pair{"'fill'", "`ranges`"},
        {"write to an input", "write to an array that is not among `outputs`"},
        {"give (\\S+) \"compare\": false", "name $1 in `workspaces`"}})
    text = std::regex_replace(text, std::regex(pattern), words);
  return text;
}

namespace {

void bind_errors(nb::module_& module) {
  static PyObject* const kError = PyErr_NewException("hiptune.Error", PyExc_RuntimeError, nullptr);
  static PyObject* const kInputError = PyErr_NewException(
      "hiptune.InputError", nb::make_tuple(nb::handle(kError), nb::handle(PyExc_ValueError)).ptr(),
      nullptr);
  module.attr("Error") = nb::handle(kError);
  module.attr("InputError") = nb::handle(kInputError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Interrupted&) {
      pending_interrupt = nullptr;
      PyErr_SetNone(PyExc_KeyboardInterrupt);
    } catch (const InputError& error) {
      PyErr_SetObject(kInputError, text_of(in_python_words(error.what())).ptr());
    } catch (const Error& error) {
      PyErr_SetObject(kError, text_of(in_python_words(error.what())).ptr());
    }
  });
}

}  // namespace
}  // namespace hiptune::python

NB_MODULE(_native, module) {
  using namespace hiptune;
  // Kernels often live as long as the interpreter, and in the registries of other libraries.
  nanobind::set_leak_warnings(false);
  python::bind_errors(module);
  nanobind::class_<Target>(module, "Target")
      .def_prop_ro("backend", [](const Target& target) { return name_of(target.backend); })
      .def_ro("name", &Target::name)
      .def_ro("architecture", &Target::architecture)
      .def_ro("address", &Target::address)
      .def_ro("max_threads_per_block", &Target::max_threads_per_block);
  python::bind_memory(module);
  python::bind_launching(module);
  python::bind_problems(module);
  python::bind_searches(module);
}
