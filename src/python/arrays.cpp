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

void read_export(const Library& library, nb::handle array, ArrayView& view) {
  std::array<PyObject*, 4> arguments{array.ptr()};
  const auto values = nb::borrow<nb::tuple>(library.values);
  for (std::size_t i = 0; i < values.size(); ++i) arguments.at(i + 1) = nb::handle(values[i]).ptr();
  PyObject* const capsule = PyObject_Vectorcall(library.method.ptr(), arguments.data(), 1,
                                                values.empty() ? nullptr : library.keywords.ptr());
  if (capsule != nullptr) {
    read_capsule(nb::steal(capsule), view);
    return;
  }
  const nb::python_error refusal;
  const nb::object bits = array_helper("export_as_bits")(array, refusal.value());
  read_capsule(bits[0], view);
  view.tensor.dtype.code = nb::cast<std::uint8_t>(bits[1]);
}

void note_export(CupyAttributes& cupy, nb::handle array, const ArrayView& view) {
  constexpr std::size_t kMostTypes = 32;
  if (!cupy.dtype || !cupy.shape || !cupy.data || !cupy.is_contiguous) return;
  cupy.memory_type = nb::borrow(cupy.data(array).type());
  cupy.address = Getter(cupy.memory_type, "ptr");
  cupy.device = Getter(cupy.memory_type, "device_id");
  if (!cupy.address || !cupy.device) cupy.memory_type.reset();
  if (cupy.exported_types.size() < kMostTypes)
    cupy.exported_types.emplace_back(cupy.dtype(array), view.tensor.dtype,
                                     view.tensor.device.device_type);
}

/// Returns false where only an export can tell.
bool read_attributes(const CupyAttributes& cupy, nb::handle array, ArrayView& view) {
  if (!cupy.memory_type) return false;
  const nb::object dtype = cupy.dtype(array);
  const auto known = std::ranges::find_if(
      cupy.exported_types, [&](const auto& type) { return std::get<0>(type).is(dtype); });
  if (known == cupy.exported_types.end() || !cupy.is_contiguous(array).is(Py_True)) return false;
  const auto shape = nb::borrow<nb::tuple>(cupy.shape(array));
  const nb::object memory = cupy.data(array);
  const std::size_t rank = shape.size();
  if (rank > view.extents.size() || !memory.type().is(cupy.memory_type)) return false;
  for (std::size_t i = 0; i < rank; ++i)
    view.extents[i] = PyLong_AsLong(nb::handle(shape[i]).ptr());
  view.tensor = {.data = PyLong_AsVoidPtr(cupy.address(memory).ptr()),
                 .device = {std::get<2>(*known),
                            static_cast<std::int32_t>(PyLong_AsLong(cupy.device(memory).ptr()))},
                 .ndim = static_cast<std::int32_t>(rank),
                 .dtype = std::get<1>(*known),
                 .shape = view.extents.data()};
  return true;
}

}  // namespace

Getter::Getter(nb::handle type, const char* name)
    : descriptor_(nb::getattr(type, name, nb::none())),
      get_(reinterpret_cast<descrgetfunc>(
          PyType_GetSlot(Py_TYPE(descriptor_.ptr()), Py_tp_descr_get))) {}

nb::object Getter::operator()(nb::handle object) const {
  PyObject* const value = get_(descriptor_.ptr(), object.ptr(), nullptr);
  if (value == nullptr) throw nb::python_error();
  return nb::steal(value);
}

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
                  .is_of_truths = nb::cast<bool>(exporter.attr("is_of_truths"))};
  if (exporter.attr("library").equal(nb::str("cupy")) && library.is_of_arrays()) {
    library.cupy = {{library.type, "dtype"},
                    {library.type, "shape"},
                    {library.type, "data"},
                    {library.type, "_c_contiguous"}};
  }
  constexpr const char* kTable = "dlpack_exchange_api";
  const nb::object table = nb::getattr(object.type(), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(table.ptr(), kTable) != 0) {
    const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), kTable));
    if (api->major == 1 && api->describe != nullptr) library.api = api;
  }
  return libraries_.emplace(Py_TYPE(object.ptr()), std::move(library)).first->second;
}

void ArrayReader::read(Library& library, nb::handle array, ArrayView& view) {
  view.is_read_only = false;
  if (library.api != nullptr) {
    if (library.api->describe(array.ptr(), &view.tensor) != 0) throw nb::python_error();
  } else if (!library.cupy || !read_attributes(*library.cupy, array, view)) {
    read_export(library, array, view);
    if (library.cupy && view.is_contiguous()) note_export(*library.cupy, array, view);
  }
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
