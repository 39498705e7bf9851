// The module hiptune._native, on which the Python package is built.

#include "bindings.hpp"

namespace hiptune::python {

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
      PyErr_SetObject(kInputError, text_of(error.what()).ptr());
    } catch (const Error& error) {
      PyErr_SetObject(kError, text_of(error.what()).ptr());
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
  name_options_as(OptionStyle::keywords);
  nanobind::list keywords;
  for (const OptionRow& row : option_table()) {
    if (row.set) keywords.append(row.keyword);
  }
  module.attr("option_keywords") = keywords;
  nanobind::list types;
#define HIPTUNE_ROW(name, storage, bytes, components, kind, exponent, fraction, code, spellings) \
  types.append(nanobind::make_tuple(#name, code, 8 * (bytes) * (components), #kind, spellings));
  HIPTUNE_ELEMENT_TYPES(HIPTUNE_ROW)
#undef HIPTUNE_ROW
  module.attr("element_types") = types;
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
  python::bind_external_kernels(module);
}
