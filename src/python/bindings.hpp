// The parts of the module hiptune._native. hiptune/_native.pyi describes what they define.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "hiptune/hiptune.hpp"

namespace hiptune::python {

namespace nb = nanobind;

void bind_external_kernels(nb::module_& module);
void bind_launching(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_problems(nb::module_& module);
void bind_searches(nb::module_& module);

/// Shared memory that knows its device.
struct Memory {
  ApplicationDevice device;
  SharedMemory shared;
};

Value value_from(nb::handle object);
Assignment assignment_from(nb::handle dictionary);
nb::object to_python(const Value& value);
/// Takes an Assignment or a Scope.
template <class Pairs>
nb::dict dictionary_of(const Pairs& pairs) {
  nb::dict dictionary;
  for (const auto& [name, value] : pairs) dictionary[name.c_str()] = to_python(value);
  return dictionary;
}
nb::dict to_python(const Trial& trial);
/// A compiler's log need not be valid UTF-8.
nb::str text_of(std::string_view bytes);

/// Gives the key's value to `read`, unless it is missing or None.
template <class Read>
void take_with(nb::dict& given, const char* key, const Read& read) {
  const nb::object value = given.attr("pop")(key, nb::none());
  try {
    if (!value.is_none()) read(value);
  } catch (const nb::cast_error&) {
    throw nb::type_error((std::string(key) + " cannot be " + nb::repr(value).c_str()).c_str());
  }
}

/// Each takes the keys that it knows out of the dictionary.
Settings take_settings(nb::dict& given);
void take_launcher_options(nb::dict& given, LauncherOptions& options);
/// Raises TypeError for the first key that is left.
void require_all_taken(const nb::dict& given);

template <class Enum>
Enum choice_from(nb::handle object, const std::string& option) {
  const std::string name = nb::str(object).c_str();
  std::string known;
  for (std::size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (kNames<Enum>[i] == name) return static_cast<Enum>(i);
    known += (i == 0 ? "" : ", ") + std::string(kNames<Enum>[i]);
  }
  throw InputError(option + ": '" + name + "' is none of " + known);
}

/// The exception, such as Ctrl-C's, with which a Python function has ended the thread's search.
inline thread_local std::exception_ptr pending_interrupt;

/// A Python function for the engine, which copies, calls and destroys it without the GIL.
class PythonFunction {
 public:
  explicit PythonFunction(nb::handle function)
      : function_(new nb::object(nb::borrow(function)), [](nb::object* held) {
          const nb::gil_scoped_acquire lock;
          delete held;
        }) {}

  /// Gives the function to `use`, under the GIL. Ctrl-C there ends the search as it does elsewhere.
  template <class Use>
  auto with_lock(const Use& use) const {
    const nb::gil_scoped_acquire lock;
    try {
      return use(*function_);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_KeyboardInterrupt)) throw;
      pending_interrupt = std::current_exception();
      throw Interrupted();
    }
  }

 private:
  std::shared_ptr<nb::object> function_;
};

}  // namespace hiptune::python
