// Arrays' facts, devices, and memory on them.
#include <bit>

#include "arrays.hpp"
#include "bindings.hpp"

namespace hiptune::python {
namespace {

void* pointer_at(std::uintptr_t address) { return std::bit_cast<void*>(address); }

nb::ndarray<nb::array_api, std::uint8_t> bytes_of(nb::pointer_and_handle<Memory> self) {
  // In the order of Backend.
  constexpr std::array kDeviceTypes{dlpack::kRocm, dlpack::kCuda, dlpack::kHost};
  const auto& [device, shared] = *self.p;
  return {shared.address(),
          {shared.size()},
          self.h,
          {},
          nb::dtype<std::uint8_t>(),
          kDeviceTypes.at(static_cast<std::size_t>(device.target().backend)),
          device.index()};
}

/// Returns None for an object that is no array.
nb::object describe_array(nb::handle object) {
  Library& library = array_reader().library_of(object);
  if (!library.is_of_arrays()) return nb::none();
  ArrayView view;
  ArrayView again;
  ArrayReader::read(library, object, view);
  // A library need not say that it exports a copy, but two copies cannot lie in one place.
  ArrayReader::read(library, object, again);
  if (view.data() != again.data() && view.bytes() > 0) {
    PyErr_SetString(PyExc_BufferError, "its library exports a copy");
    throw nb::python_error();
  }
  const nb::dlpack::dtype type = view.tensor.dtype;
  const std::optional<Backend> backend = view.backend();
  std::optional<std::vector<std::int64_t>> strides;
  if (!view.is_contiguous())
    strides.emplace(view.tensor.strides, view.tensor.strides + view.tensor.ndim);
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(view.data()),
                        nb::make_tuple(type.code, type.bits, type.lanes),
                        std::vector(view.shape().begin(), view.shape().end()), strides,
                        backend ? std::optional(name_of(*backend)) : std::nullopt,
                        backend == Backend::cpu ? 0 : view.tensor.device.device_id,
                        view.is_read_only);
}

std::uintptr_t current_stream_of(nb::handle array) {
  ArrayView view;
  ArrayReader::read(array_reader().library_of(array), array, view);
  return reinterpret_cast<std::uintptr_t>(array_reader().current_stream(array, view));
}

}  // namespace

void bind_memory(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  using Address = std::uintptr_t;
  module.def("describe_array", describe_array);
  module.def("current_stream", current_stream_of);
  nb::class_<ApplicationDevice>(module, "Device")
      .def(
          "__init__",
          [](ApplicationDevice* self, nb::handle backend, int index) {
            new (self) ApplicationDevice(
                backend.is_none() ? std::nullopt
                                  : std::optional(choice_from<Backend>(backend, "backend")),
                index);
          },
          nb::arg("backend").none(), nb::arg("index"))
      .def_prop_ro("target", &ApplicationDevice::target)
      .def_prop_ro("index", &ApplicationDevice::index)
      .def(
          "synchronize",
          [](const ApplicationDevice& self, Address stream) {
            self.synchronize(pointer_at(stream));
          },
          Unlocked())
      .def("allocate", [](const ApplicationDevice& self, std::size_t bytes) {
        return Memory{self, self.allocate(bytes)};
      });
  nb::class_<Memory>(module, "Memory")
      .def("as_data", [](const Memory& self) { return self.shared.as_data(); })
      .def("as_bytes", bytes_of)
      .def(
          "copy_from",
          [](const Memory& self, Address from, Address stream) {
            self.device.copy(self.shared, pointer_at(from), pointer_at(stream));
          },
          Unlocked())
      .def(
          "upload",
          [](const Memory& self, Address from) {
            self.device.upload(self.shared, pointer_at(from), nullptr);
          },
          Unlocked())
      .def(
          "download",
          [](const Memory& self, Address to) {
            self.device.download(pointer_at(to), self.shared, nullptr);
          },
          Unlocked());
}

}  // namespace hiptune::python
