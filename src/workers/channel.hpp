#pragma once

#include <deque>
#include <optional>
#include <string>

#include "support/descriptor.hpp"
#include "workers/protocol.hpp"

namespace hiptune {

/// Carries messages over a stream socket. It waits only if the socket does.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }
  bool closed() const { return closed_; }
  /// Returns how many bytes have been sent and received.
  std::uint64_t traffic() const { return traffic_; }
  bool has_unsent() const { return !outbox_.empty(); }

  void send(std::string bytes);
  /// Sends what the socket would not take earlier.
  void flush();
  std::optional<std::string> receive();

 private:
  using Length = std::uint64_t;

  Descriptor socket_;
  /// A message is its length and then its bytes. This is whichever of the two is arriving.
  std::string arriving_ = std::string(sizeof(Length), '\0');
  bool awaits_length_ = true;
  std::size_t received_ = 0;
  /// Large messages wait here as they are, since a copy would cost as much as sending them.
  std::deque<std::string> outbox_;
  /// The bytes of the outbox's first entry that have been sent.
  std::size_t sent_ = 0;
  std::uint64_t traffic_ = 0;
  bool closed_ = false;
};

}  // namespace hiptune
