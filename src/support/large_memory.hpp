// Memory for arrays of many megabytes, where the first touch of each page costs more than the work.
#pragma once

#include <cstddef>

namespace hiptune {

/// Has the system provide these pages now, as huge pages and on all cores, if there are many.
void fault_in(void* memory, std::size_t bytes);

/// Returns an empty string or vector that takes `count` elements with no further page fault.
template <class Container>
Container with_room_for(std::size_t count) {
  Container container;
  container.reserve(count);
  fault_in(container.data(), count * sizeof(typename Container::value_type));
  return container;
}

/// Does what the container's own constructor does, but sooner where `count` is large.
template <class Container>
Container filled_with(std::size_t count, typename Container::value_type value = {}) {
  auto container = with_room_for<Container>(count);
  container.resize(count, value);
  return container;
}

}  // namespace hiptune
