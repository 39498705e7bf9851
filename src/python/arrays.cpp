#include "arrays.hpp"

#include <array>

namespace hiptune::python {
namespace {

nb::object array_helper(const char* name) {
  return nb::module_::import_("hiptune._arrays").attr(name);
}

/// The capsule stays unconsumed, so it frees the tensor itself.
void read_capsule(nb::object capsule, ArrayView& view) {
  constexpr const char* kVersioned = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    const auto* managed =
        static_cast<dlpack::VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kVersioned));
    view.tensor = managed->tensor;
    view.is_read_only = (managed->flags & dlpack::VersionedTensor::kReadOnly) != 0;
  } else {
    const void* tensor = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
    if (tensor == nullptr) throw nb::python_error();
    view.tensor = *static_cast<const dlpack::Tensor*>(tensor);
  }
  view.capsule = std::move(capsule);
}

}  // namespace

bool ArrayView::is_contiguous() const {
  std::int64_t dense = 1;
  for (int axis = tensor.ndim; tensor.strides != nullptr && axis-- > 0;
       dense *= tensor.shape[axis]) {
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != dense) return false;
  }
  return true;
}

std::optional<Backend> ArrayView::backend() const {
  switch (tensor.device.device_type) {
    case dlpack::kHost:
    case dlpack::kPinnedCuda:
    case dlpack::kPinnedRocm:
      return Backend::cpu;
    case dlpack::kCuda:
    case dlpack::kManagedCuda:
      return Backend::nvidia;
    case dlpack::kRocm:
      return Backend::amd;
    default:
      return std::nullopt;
  }
}

const ArrayReader::Library& ArrayReader::library_of(nb::handle object) {
  if (const auto known = libraries_.find(Py_TYPE(object.ptr())); known != libraries_.end())
    return known->second;
  const nb::object exporter = array_helper("exporter_of")(object);
  Library library{.type = nb::borrow(object.type()),
                  .method = exporter[0],
                  .keywords = exporter[1],
                  .values = exporter[2],
                  .stream_getter = exporter[3]};
  constexpr const char* kTable = "dlpack_exchange_api";
  const nb::object table = nb::getattr(object.type(), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(table.ptr(), kTable) != 0) {
    const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), kTable));
    if (api->major == 1 && api->describe != nullptr) library.api = api;
  }
  return libraries_.emplace(Py_TYPE(object.ptr()), std::move(library)).first->second;
}

bool ArrayReader::read(nb::handle object, ArrayView& view) {
  const Library& library = library_of(object);
  if (library.method.is_none()) return false;
  view.is_read_only = false;
  if (library.api != nullptr) {
    if (library.api->describe(object.ptr(), &view.tensor) != 0) throw nb::python_error();
    return true;
  }
  std::array<PyObject*, 3> arguments{object.ptr()};
  const Py_ssize_t count = PyTuple_GET_SIZE(library.values.ptr());
  for (Py_ssize_t i = 0; i < count; ++i)
    arguments.at(i + 1) = PyTuple_GET_ITEM(library.values.ptr(), i);
  PyObject* const capsule = PyObject_Vectorcall(library.method.ptr(), arguments.data(), 1,
                                                count > 0 ? library.keywords.ptr() : nullptr);
  if (capsule != nullptr) {
    read_capsule(nb::steal(capsule), view);
    return true;
  }
  const nb::python_error refusal;
  const nb::object bits = array_helper("export_as_bits")(object, refusal.value());
  read_capsule(bits[0], view);
  view.tensor.dtype.code = nb::cast<std::uint8_t>(bits[1]);
  return true;
}

void* ArrayReader::current_stream(nb::handle array, const ArrayView& view) {
  if (view.backend() == Backend::cpu) return nullptr;
  const Library& library = library_of(array);
  const auto [type, index] = view.tensor.device;
  void* stream = nullptr;
  if (library.api != nullptr) {
    if (library.api->current_stream(type, index, &stream) != 0) throw nb::python_error();
  } else if (!library.stream_getter.is_none()) {
    stream = PyLong_AsVoidPtr(library.stream_getter(index).ptr());
  }
  return stream;
}

}  // namespace hiptune::python
