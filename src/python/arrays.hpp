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

/// An attribute that a type defines in C, which this reads without looking it up each time.
class Getter {
 public:
  Getter() = default;
  Getter(nb::handle type, const char* name);

  explicit operator bool() const { return get_ != nullptr; }
  nb::object operator()(nb::handle object) const;

 private:
  nb::object descriptor_;
  descrgetfunc get_ = nullptr;
};

/// A CuPy array's attributes take half the time of its export.
struct CupyAttributes {
  Getter dtype;
  Getter shape;
  Getter data;
  Getter is_contiguous;
  /// Attributes of the type of `data`.
  nb::object memory_type = {};
  Getter address = {};
  Getter device = {};
  /// The DLPack type and device type that an export gave for each dtype object.
  std::vector<std::tuple<nb::object, nb::dlpack::dtype, std::int32_t>> exported_types = {};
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
  /// Set for NumPy's bool, which has no __index__.
  bool is_of_truths = false;
  const dlpack::ExchangeApi* api = nullptr;
  std::optional<CupyAttributes> cupy = {};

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
  static void read(Library& library, nb::handle array, ArrayView& view);
  /// Returns the stream on which the array's library now queues its work.
  void* current_stream(nb::handle array, const ArrayView& view);

 private:
  std::unordered_map<PyTypeObject*, Library> libraries_;
};

/// The process has one, which is never destroyed, as Python may be gone by then.
ArrayReader& array_reader();

}  // namespace hiptune::python
