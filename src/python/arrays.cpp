#include "arrays.hpp"

#include <algorithm>

namespace hiptune::python {
namespace {

nb::object array_helper(const char* name) {
  return nb::module_::import_("hiptune._exporters").attr(name);
}

/// The capsule stays unconsumed, so it frees the tensor itself.
void read_capsule(nb::object capsule, ArrayView& view) {
  constexpr const char* kVersioned = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    const auto* managed =
        static_cast<dlpack::VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kVersioned));
    if ((managed->flags & dlpack::VersionedTensor::kCopied) != 0) {
      PyErr_SetString(PyExc_BufferError, "its library exports a copy");
      throw nb::python_error();
    }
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

ArrayReader& array_reader() {
  static ArrayReader& reader = *new ArrayReader;
  return reader;
}

std::int64_t ArrayView::bytes() const {
  std::int64_t bytes = tensor.dtype.bits / 8;
  for (const std::int64_t extent : shape()) bytes *= extent;
  return bytes;
}

bool ArrayView::is_contiguous() const {
  std::int64_t dense = 1;
  for (int axis = tensor.ndim; tensor.strides != nullptr && axis-- > 0;
       dense *= tensor.shape[axis]) {
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != dense) return bytes() == 0;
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

Library& ArrayReader::library_of(nb::handle object) {
  if (const auto known = libraries_.find(Py_TYPE(object.ptr())); known != libraries_.end())
    return known->second;
  const nb::object exporter = array_helper("exporter_of")(object);
  Library library{.type = nb::borrow(object.type()),
                  .method = exporter.attr("method"),
                  .keywords = exporter.attr("keywords"),
                  .values = exporter.attr("values"),
                  .stream_getter = exporter.attr("stream_getter"),
                  .stream_attribute = exporter.attr("stream_attribute"),
                  .is_torch = exporter.attr("library").equal(nb::str("torch")),
                  .is_cupy = exporter.attr("library").equal(nb::str("cupy"))};
  constexpr const char* kTable = "dlpack_exchange_api";
  const nb::object table = nb::getattr(object.type(), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(table.ptr(), kTable) != 0) {
    const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), kTable));
    if (api->major == 1 && api->describe != nullptr) library.api = api;
  }
  return libraries_.emplace(Py_TYPE(object.ptr()), std::move(library)).first->second;
}

/// Returns false where only an export can tell.
bool ArrayReader::read_attributes(const Library& library, nb::handle array, ArrayView& view) const {
  const nb::object dtype = nb::getattr(array, dtype_);
  const auto known = std::ranges::find_if(
      library.exported_types, [&](const auto& type) { return std::get<0>(type).is(dtype); });
  if (known == library.exported_types.end() ||
      !nb::getattr(array, is_contiguous_, nb::none()).is(Py_True))
    return false;
  const auto shape = nb::borrow<nb::tuple>(nb::getattr(array, shape_));
  if (shape.size() > view.extents.size()) return false;
  for (std::size_t i = 0; i < shape.size(); ++i)
    view.extents[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(shape.ptr(), i));
  const nb::object memory = nb::getattr(array, data_);
  view.tensor = {
      .data = PyLong_AsVoidPtr(nb::getattr(memory, address_).ptr()),
      .device = {std::get<2>(*known), nb::cast<std::int32_t>(nb::getattr(memory, device_))},
      .ndim = static_cast<std::int32_t>(shape.size()),
      .dtype = std::get<1>(*known),
      .shape = view.extents.data()};
  return true;
}

void ArrayReader::read(Library& library, nb::handle array, ArrayView& view) const {
  view.is_read_only = false;
  if (library.api != nullptr) {
    if (library.api->describe(array.ptr(), &view.tensor) != 0) throw nb::python_error();
  } else if (!library.is_cupy || !read_attributes(library, array, view)) {
    read_export(library, array, view);
    constexpr std::size_t kMostTypes = 32;
    if (library.is_cupy && view.is_contiguous() && library.exported_types.size() < kMostTypes)
      library.exported_types.emplace_back(nb::getattr(array, dtype_), view.tensor.dtype,
                                          view.tensor.device.device_type);
  }
}

void ArrayReader::read_export(const Library& library, nb::handle array, ArrayView& view) {
  std::array<PyObject*, 4> arguments{array.ptr()};
  const Py_ssize_t count = PyTuple_GET_SIZE(library.values.ptr());
  for (Py_ssize_t i = 0; i < count; ++i)
    arguments.at(i + 1) = PyTuple_GET_ITEM(library.values.ptr(), i);
  PyObject* const capsule = PyObject_Vectorcall(library.method.ptr(), arguments.data(), 1,
                                                count > 0 ? library.keywords.ptr() : nullptr);
  if (capsule != nullptr) {
    read_capsule(nb::steal(capsule), view);
    return;
  }
  const nb::python_error refusal;
  const nb::object bits = array_helper("export_as_bits")(array, refusal.value());
  read_capsule(bits[0], view);
  view.tensor.dtype.code = nb::cast<std::uint8_t>(bits[1]);
}

void* ArrayReader::current_stream(nb::handle array, const ArrayView& view) {
  if (view.backend() == Backend::cpu) return nullptr;
  const Library& library = library_of(array);
  const auto [type, index] = view.tensor.device;
  void* stream = nullptr;
  if (library.api != nullptr) {
    if (library.api->current_stream(type, index, &stream) != 0) throw nb::python_error();
  } else if (!library.stream_getter.is_none()) {
    stream =
        PyLong_AsVoidPtr(nb::getattr(library.stream_getter(index), library.stream_attribute).ptr());
  }
  return stream;
}

}  // namespace hiptune::python
