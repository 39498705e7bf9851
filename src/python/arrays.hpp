// Reads any library's arrays through DLPack, at little cost per call.
#pragma once

#include <span>
#include <unordered_map>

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

  void* data() const { return static_cast<char*>(tensor.data) + tensor.byte_offset; }
  std::span<const std::int64_t> shape() const {
    return {tensor.shape, static_cast<std::size_t>(tensor.ndim)};
  }
  bool is_contiguous() const;
  /// Returns nothing for a device that no backend serves.
  std::optional<Backend> backend() const;
};

/// Remembers how each type of array is best read. It needs the GIL.
class ArrayReader {
 public:
  /// Returns false for an object that is no array.
  bool read(nb::handle object, ArrayView& view);
  /// Returns the stream on which the array's library now queues its work.
  void* current_stream(nb::handle array, const ArrayView& view);

 private:
  struct Library {
    /// Holding the type keeps its address from going to another.
    nb::object type;
    const dlpack::ExchangeApi* api = nullptr;
    /// hiptune._arrays.exporter_of() explains these. The first is None for a type of no array.
    nb::object method;
    nb::object keywords;
    nb::object values;
    nb::object stream_getter;
  };

  const Library& library_of(nb::handle object);

  std::unordered_map<PyTypeObject*, Library> libraries_;
};

}  // namespace hiptune::python
