#pragma once

#include <optional>
#include <string>

#include "engine/protocol.hpp"
#include "support/descriptor.hpp"

namespace hiptune {

/// Messages over a stream socket. It waits only if the socket does.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }
  bool closed() const { return closed_; }
  bool has_unsent() const { return !outbox_.empty(); }

  void send(std::string_view bytes);
  /// Sends what the socket would not take earlier.
  void flush();
  std::optional<std::string> receive();

 private:
  Descriptor socket_;
  std::string inbox_;
  std::string outbox_;
  std::size_t sent_ = 0;
  bool closed_ = false;
};

}  // namespace hiptune
