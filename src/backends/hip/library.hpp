// What it takes to call a vendor's library that is opened at run time.
#pragma once

#include <dlfcn.h>

#include <climits>
#include <cstring>

#include "backends/device.hpp"

namespace hiptune {

using Arguments = std::vector<std::string>;

/// A routine's arguments, taken in order.
class Reader {
 public:
  Reader(const Arguments& arguments, Type type) : arguments_(arguments), type_(type) {}

  int size() {
    const std::string& bytes = next();
    std::int64_t number = 0;
    std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof(number)));
    if (number > INT_MAX) throw DeviceError("the library's sizes have 32 bits");
    return static_cast<int>(number);
  }

  int size_or(int usual) { return at_ == arguments_.size() ? usual : size(); }

  /// In the type that the library sums in, which for 16 bits is float32.
  std::string scalar() {
    const std::string& bytes = next();
    return bytes.size() == 2
               ? encode_scalar(Type::float32, std::stod(format_component(type_, bytes)))
               : bytes;
  }

  void* buffer() {
    void* address = nullptr;
    std::memcpy(&address, next().data(), sizeof(address));
    return address;
  }

 private:
  const std::string& next() {
    if (at_ == arguments_.size()) throw DeviceError("the routine takes more arguments");
    return arguments_[at_++];
  }

  const Arguments& arguments_;
  Type type_;
  std::size_t at_ = 0;
};

class Library {
 public:
  /// It is never closed: these libraries do not survive being unloaded.
  explicit Library(const std::string& file) : handle_(::dlopen(file.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw DeviceError("{}", ::dlerror());
  }

  template <class... Parameters>
  void call(const std::string& symbol, Parameters... parameters) const {
    void* const function = ::dlsym(handle_, symbol.c_str());
    if (function == nullptr) throw DeviceError("the library has no {}", symbol);
    const int status = reinterpret_cast<int (*)(Parameters...)>(function)(parameters...);
    if (status != 0) throw DeviceError("{} returned status {}", symbol, status);
  }

  /// Owns the handle that `create` makes.
  template <class... Parameters>
  std::shared_ptr<void> make(const std::string& create, const std::string& destroy,
                             Parameters... parameters) const {
    void* made = nullptr;
    call(create, &made, parameters...);
    return {made, [library = *this, destroy](void* handle) {
              try {
                library.call(destroy, handle);
              } catch (const DeviceError&) {
                // After a fault every release fails.
              }
            }};
  }

 private:
  void* handle_;
};

}  // namespace hiptune
