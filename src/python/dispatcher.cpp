// The path of a warm call, from Python's arguments to a Launcher, and memory on the device.
#include <bit>

#include "arrays.hpp"
#include "bindings.hpp"

namespace hiptune::python {
namespace {

/// A launcher, and the device that it is called on.
struct PlacedLauncher {
  ApplicationDevice device;
  Launcher launcher;
};

/// Sends each call to the launcher that hiptune.Kernel has chosen for calls like it. Those have the
/// same types, shapes, device and keyed integers, so Python checks only the first of them.
class Dispatcher {
 public:
  /// Each argument has one of these modes.
  static constexpr char kKeyed = 'k';
  static constexpr char kReal = 'r';

  explicit Dispatcher(std::string modes) : modes_(std::move(modes)) {}

  /// Returns false where no such call has been added. A stream is an integer or None.
  bool launch(const nb::tuple& arguments, nb::handle stream) {
    Call call;
    try {
      if (!read(arguments, call)) return false;
    } catch (const nb::python_error& error) {
      // Python reads the arguments again, and says which one its library refuses.
      if (error.matches(PyExc_Exception)) return false;
      throw;
    }
    const auto found = routes_.find(call.key);
    if (found == routes_.end()) return false;
    const std::shared_ptr<PlacedLauncher> placed = found->second.launcher;
    call.arguments.insert(call.arguments.end(), found->second.sizes.begin(),
                          found->second.sizes.end());
    void* const queue = stream.is_none() ? reader_.current_stream(call.first_array, call.first_view)
                                         : PyLong_AsVoidPtr(stream.ptr());
    const nb::gil_scoped_release unlocked;
    const ApplicationDevice::Current current(placed->device);
    placed->launcher.launch(queue, call.arguments);
    return true;
  }

  /// The launcher gets `sizes` after the call's own arguments.
  void add(const nb::tuple& arguments, std::shared_ptr<PlacedLauncher> launcher,
           std::vector<std::int64_t> sizes) {
    Call call;
    if (!read(arguments, call))
      throw InputError("an integer does not fit 64 bits, or an array is not contiguous");
    routes_[call.key] = {.launcher = std::move(launcher), .sizes = std::move(sizes)};
  }

  void clear() { routes_.clear(); }

  /// Returns None for an object that is no array.
  nb::object describe(nb::handle object) {
    ArrayView view;
    if (!reader_.read(object, view)) return nb::none();
    const nb::dlpack::dtype type = view.tensor.dtype;
    const std::optional<Backend> backend = view.backend();
    return nb::make_tuple(reinterpret_cast<std::uintptr_t>(view.data()),
                          nb::make_tuple(type.code, type.bits, type.lanes),
                          std::vector(view.shape().begin(), view.shape().end()),
                          backend ? std::optional(name_of(*backend)) : std::nullopt,
                          backend == Backend::cpu ? 0 : view.tensor.device.device_id,
                          view.is_contiguous(), view.is_read_only);
  }

  std::uintptr_t current_stream(nb::handle array) {
    ArrayView view;
    reader_.read(array, view);
    return reinterpret_cast<std::uintptr_t>(reader_.current_stream(array, view));
  }

 private:
  struct Call {
    std::vector<std::int64_t> key;
    std::vector<LaunchArgument> arguments;
    nb::handle first_array;
    ArrayView first_view;
  };
  struct Route {
    std::shared_ptr<PlacedLauncher> launcher;
    std::vector<std::int64_t> sizes;
  };

  bool read(const nb::tuple& arguments, Call& call) {
    constexpr std::size_t kUsualKeyWords = 6;
    if (arguments.size() != modes_.size()) return false;
    call.key.reserve(kUsualKeyWords * modes_.size());
    call.arguments.reserve(2 * modes_.size());
    for (std::size_t i = 0; i < modes_.size(); ++i) {
      const nb::handle object = PyTuple_GET_ITEM(arguments.ptr(), i);
      call.key.push_back(reinterpret_cast<std::intptr_t>(Py_TYPE(object.ptr())));
      if (object.is_none()) continue;
      ArrayView later;
      ArrayView& view = call.first_array ? later : call.first_view;
      if (PyLong_CheckExact(object.ptr()) || PyFloat_CheckExact(object.ptr()) ||
          !reader_.read(object, view)) {
        if (!read_scalar(object, modes_[i], call)) return false;
        continue;
      }
      if (!view.is_contiguous()) return false;
      if (!call.first_array) call.first_array = object;
      call.key.insert(call.key.end(), {std::bit_cast<std::int32_t>(view.tensor.dtype),
                                       std::bit_cast<std::int64_t>(view.tensor.device),
                                       2 * view.tensor.ndim + static_cast<int>(view.is_read_only)});
      call.key.insert(call.key.end(), view.shape().begin(), view.shape().end());
      call.arguments.emplace_back(view.data());
    }
    return true;
  }

  static bool read_scalar(nb::handle object, char mode, Call& call) {
    if (mode != kReal && PyIndex_Check(object.ptr()) != 0) {
      const nb::int_ whole(object);
      std::int64_t value = 0;
      std::uint64_t large = 0;
      if (nb::try_cast(whole, value)) {
        call.arguments.emplace_back(value);
      } else if (nb::try_cast(whole, large)) {
        call.arguments.emplace_back(large);
      } else {
        return false;
      }
      if (mode == kKeyed) call.key.push_back(call.arguments.back().integer);
      return true;
    }
    const Py_complex number = PyComplex_AsCComplex(object.ptr());
    if (PyErr_Occurred() != nullptr) {
      PyErr_Clear();
      return false;
    }
    const std::complex value(number.real, number.imag);
    call.arguments.push_back(number.imag == 0 ? LaunchArgument(number.real)
                                              : LaunchArgument(value));
    // Kernels take short cuts for 0 and 1, which a check on other values says nothing about.
    call.key.push_back(value == 0.0 ? 0 : 1 + static_cast<int>(value != 1.0));
    return true;
  }

  std::string modes_;
  ArrayReader reader_;
  std::map<std::vector<std::int64_t>, Route> routes_;
};

/// Shared memory that knows its device.
struct Memory {
  ApplicationDevice device;
  SharedMemory shared;
};

void* pointer_at(std::uintptr_t address) { return std::bit_cast<void*>(address); }

nb::ndarray<nb::array_api, std::uint8_t> bytes_of(nb::pointer_and_handle<Memory> self) {
  // These are in the order of Backend.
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

void bind_memory(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  using Address = std::uintptr_t;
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
      .def("is_capturing", [](const ApplicationDevice& self,
                              Address stream) { return self.is_capturing(pointer_at(stream)); })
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

}  // namespace

void bind_launching(nb::module_& module) {
  bind_memory(module);
  nb::class_<PlacedLauncher>(module, "Launcher")
      .def("__init__",
           [](PlacedLauncher* self, const Problem& problem, const ApplicationDevice& device,
              std::vector<std::string> signature, std::size_t alignment, nb::dict given) {
             new (self) PlacedLauncher{
                 device, Launcher(problem, {.when_untuned = WhenUntuned::use_default,
                                            .signature = std::move(signature),
                                            .tuning = take_options(given),
                                            .session = {.backend = device.target().backend},
                                            .alignment = alignment})};
           });
  nb::class_<Dispatcher>(module, "Dispatcher")
      .def(nb::init<std::string>())
      .def("launch", &Dispatcher::launch, nb::arg(), nb::arg().none())
      .def("add", &Dispatcher::add)
      .def("clear", &Dispatcher::clear)
      .def("describe", &Dispatcher::describe)
      .def("current_stream", &Dispatcher::current_stream);
}

}  // namespace hiptune::python
