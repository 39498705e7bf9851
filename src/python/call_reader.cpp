#include "call_reader.hpp"

#include <nanobind/stl/complex.h>

#include <bit>
#include <utility>

namespace hiptune::python {
namespace {

constexpr int kGradientMode = 1;
constexpr int kTracingMode = 2;

struct Torch {
  nb::object module = nb::module_::import_("hiptune._torch_state");
  nb::object present_mode = module.attr("present_mode");
  nb::object raise_versions = module.attr("raise_versions");
  nb::str requires_grad = interned("requires_grad");
  nb::str is_neg = interned("is_neg");
  nb::str is_conj = interned("is_conj");
};

/// An import may release the GIL, which must not happen under the lock of a static's constructor.
const Torch& torch() {
  static const Torch* known = nullptr;
  if (known == nullptr) known = new Torch;
  return *known;
}

bool says_so(nb::handle tensor, nb::handle method) {
  PyObject* const self = tensor.ptr();
  const nb::object answer = nb::steal(PyObject_VectorcallMethod(method.ptr(), &self, 1, nullptr));
  if (!answer) throw nb::python_error();
  return answer.is(Py_True);
}

}  // namespace

bool PythonCall::read(const nb::tuple& values, bool is_vetted) {
  constexpr std::size_t kWordsOfArray = 4;
  const std::size_t count = values.size();
  kind_.reserve(kWordsOfArray * count);
  arguments_.reserve(count);
  views_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const nb::handle object = values[i];
    kind_.push_back(reinterpret_cast<std::intptr_t>(Py_TYPE(object.ptr())));
    if (object.is_none()) continue;
    if (!PyLong_CheckExact(object.ptr()) && !PyFloat_CheckExact(object.ptr())) {
      Library& library = array_reader().library_of(object);
      if (library.is_of_arrays()) {
        if (!read_array(library, object, is_vetted)) return false;
        continue;
      }
      // Asking a tracer's object for its value would tie the trace to that value.
      if (library.is_torch) return false;
    }
    if (!read_scalar(object)) return false;
  }
  return true;
}

bool PythonCall::read_array(Library& library, nb::handle array, bool is_vetted) {
  if (library.is_torch && !torch_mode_)
    torch_mode_ = is_vetted ? 0 : nb::cast<int>(torch().present_mode());
  if (library.is_torch &&
      (torch_mode_ == kTracingMode || says_so(array, torch().is_neg) ||
       (torch_mode_ == kGradientMode && nb::getattr(array, torch().requires_grad).is(Py_True))))
    return false;
  ArrayView& view = views_.emplace_back();
  ArrayReader::read(library, array, view);
  if (library.is_torch &&
      view.tensor.dtype.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex) &&
      says_so(array, torch().is_conj))
    return false;
  if (!first_array_) first_array_ = array;
  kind_.insert(kind_.end(), {std::bit_cast<std::int32_t>(view.tensor.dtype),
                             std::bit_cast<std::int64_t>(view.tensor.device),
                             4 * view.tensor.ndim + 2 * static_cast<int>(view.is_contiguous()) +
                                 static_cast<int>(view.is_read_only)});
  LaunchArgument& argument = arguments_.emplace_back(view.data());
  argument.shape = view.shape();
  argument.strides = view.tensor.strides;
  argument.bytes = view.bytes();
  return true;
}

bool PythonCall::read_scalar(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) {
    arguments_.emplace_back(PyFloat_AsDouble(object.ptr()));
    return true;
  }
  if (PyIndex_Check(object.ptr()) != 0 || array_reader().library_of(object).is_of_truths) {
    const nb::int_ whole(object);
    std::int64_t value = 0;
    std::uint64_t large = 0;
    if (nb::try_cast(whole, value)) {
      arguments_.emplace_back(value);
    } else if (nb::try_cast(whole, large)) {
      arguments_.emplace_back(large);
    } else {
      return false;
    }
    return true;
  }
  std::complex<double> number;
  if (!nb::try_cast(object, number)) return false;
  arguments_.push_back(number.imag() == 0 ? LaunchArgument(number.real()) : LaunchArgument(number));
  return true;
}

void PythonCall::part_by_specialization() {
  for (const LaunchArgument& argument : arguments_) {
    if (argument.kind != LaunchArgument::Kind::integer) continue;
    const std::int64_t value = argument.integer;
    const int divisibility = value == 1 ? 1 : value % 16 == 0 ? 16 : 2;
    kind_.push_back(std::in_range<std::int32_t>(value) ? divisibility : -divisibility);
  }
}

void* PythonCall::stream(nb::handle given) const {
  if (given.is_none()) return array_reader().current_stream(first_array_, views_.at(0));
  const nb::object handle =
      PyLong_CheckExact(given.ptr())
          ? nb::borrow(given)
          : nb::module_::import_("hiptune._exporters").attr("handle_of_stream")(given);
  void* const stream = PyLong_AsVoidPtr(handle.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return stream;
}

void PythonCall::raise_versions(const nb::tuple& values,
                                std::span<const std::size_t> places) const {
  if (!torch_mode_) return;
  nb::list tensors;
  for (const std::size_t place : places) {
    const nb::handle written = values[place];
    if (array_reader().library_of(written).is_torch) tensors.append(written);
  }
  torch().raise_versions(tensors);
}

}  // namespace hiptune::python
