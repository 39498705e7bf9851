// Reads any library's arrays through DLPack, at little cost per call.
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "dlpack.hpp"
#include "hiptune/target.hpp"

namespace hiptune::python {

namespace nb = nanobind;

/// What an array is at this moment. It is good while the array lives and keeps its shape.
struct ArrayView {
  dlpack::Tensor tensor;
  bool is_read_only = false;
  /// The tensor's shape may lie in this.
  nb::object capsule;
  /// Or else in this, so a view must not move once it is filled.
  std::array<std::int64_t, 8> extents;

  void* data() const { return static_cast<char*>(tensor.data) + tensor.byte_offset; }
  std::span<const std::int64_t> shape() const {
    return {tensor.shape, static_cast<std::size_t>(tensor.ndim)};
  }
  std::int64_t bytes() const;
  bool is_contiguous() const;
  /// Returns nothing for a device that no backend serves.
  std::optional<Backend> backend() const;
};

/// How the objects of one type are read. hiptune._exporters.Exporter explains the members.
struct Library {
  /// Holding the type keeps its address from going to another.
  nb::object type;
  nb::object method;
  nb::object keywords;
  nb::object values;
  nb::object stream_getter;
  nb::object stream_attribute;
  bool is_torch = false;
  bool is_cupy = false;
  const dlpack::ExchangeApi* api = nullptr;
  /// A CuPy array's attributes take half the time of its export. For that, this has the DLPack
  /// type and device type that an export gave for each dtype object.
  std::vector<std::tuple<nb::object, nb::dlpack::dtype, std::int32_t>> exported_types = {};

  bool is_of_arrays() const { return !method.is_none(); }
};

inline nb::str interned(const char* name) {
  return nb::steal<nb::str>(PyUnicode_InternFromString(name));
}

/// Remembers how each type of array is best read. It needs the GIL.
class ArrayReader {
 public:
  Library& library_of(nb::handle object);
  /// Raises BufferError where the library gives a copy.
  void read(Library& library, nb::handle array, ArrayView& view) const;
  /// Returns the stream on which the array's library now queues its work.
  void* current_stream(nb::handle array, const ArrayView& view);

 private:
  bool read_attributes(const Library& library, nb::handle array, ArrayView& view) const;
  static void read_export(const Library& library, nb::handle array, ArrayView& view);

  std::unordered_map<PyTypeObject*, Library> libraries_;
  nb::str dtype_ = interned("dtype");
  nb::str shape_ = interned("shape");
  nb::str data_ = interned("data");
  nb::str address_ = interned("ptr");
  nb::str device_ = interned("device_id");
  nb::str is_contiguous_ = interned("_c_contiguous");
};

/// The process has one, which is never destroyed, as Python may be gone by then.
ArrayReader& array_reader();

}  // namespace hiptune::python
