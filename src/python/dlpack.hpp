// The parts of DLPack 1 that the binding reads. Distributions package only older headers, which
// lack versioned tensors and the table of C functions.
#pragma once

#include <nanobind/ndarray.h>

namespace hiptune::python::dlpack {

using Tensor = nanobind::dlpack::dltensor;

enum DeviceType : std::int32_t {
  kHost = 1,
  kCuda = 2,
  kPinnedCuda = 3,
  kRocm = 10,
  kPinnedRocm = 11,
  kManagedCuda = 13
};

struct VersionedTensor {
  static constexpr std::uint64_t kReadOnly = 1;
  static constexpr std::uint64_t kCopied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  Tensor tensor;
};

/// An array's type may offer this, which saves the calls into Python. Zero means success.
struct ExchangeApi {
  std::uint32_t major;
  std::uint32_t minor;
  void* earlier_version;
  void* allocate;
  void* export_managed;
  void* import_managed;
  int (*describe)(void* array, Tensor* tensor);
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

}  // namespace hiptune::python::dlpack
