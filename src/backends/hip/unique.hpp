#pragma once

#include <memory>
#include <type_traits>

namespace hiptune {

template <auto kRelease>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    // After a fault every release fails, and the process is about to end anyway.
    static_cast<void>(kRelease(handle));
  }
};

/// The one owner of a HIP handle.
template <class Handle, auto kRelease>
using Unique = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

}  // namespace hiptune
