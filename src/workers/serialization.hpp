// Turns the plain data of messages into bytes and back, with cereal. Both ends are the same build,
// so the bytes carry no names or version.
#pragma once

#include <boost/interprocess/streams/bufferstream.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "support/large_memory.hpp"
#include "support/messages.hpp"

/// Lets cereal archive a struct. The binding fails to compile unless it lists every member.
#define HIPTUNE_ARCHIVE(Struct, ...)                 \
  template <class Archive>                           \
  void serialize(Archive& archive, Struct(&whole)) { \
    auto& [__VA_ARGS__] = whole;                     \
    archive(__VA_ARGS__);                            \
  }

namespace hiptune {

template <class T>
std::string to_bytes(const T& value, std::size_t expected_size = 0) {
  std::ostringstream stream(with_room_for<std::string>(expected_size));
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

/// Throws Error for bytes that to_bytes() did not make of a T.
template <class T>
T from_bytes(std::string_view bytes) {
  boost::interprocess::ibufferstream stream(bytes.data(), bytes.size());
  T value{};
  try {
    cereal::BinaryInputArchive{stream}(value);
  } catch (const std::exception& error) {
    throw Error(fmt::format("a damaged message: {}", error.what()));
  }
  return value;
}

}  // namespace hiptune
