#include "workers/channel.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/large_memory.hpp"

namespace hiptune {

void Channel::send(std::string bytes) {
  constexpr std::size_t kCheapToCopy = 1 << 16;
  const Length length = bytes.size();
  outbox_.emplace_back(reinterpret_cast<const char*>(&length), sizeof(length));
  if (length <= kCheapToCopy) {
    outbox_.back() += bytes;
  } else {
    outbox_.push_back(std::move(bytes));
  }
  flush();
}

void Channel::flush() {
  while (!outbox_.empty()) {
    const std::string& first = outbox_.front();
    const ssize_t count = ::send(socket_.get(), &first[sent_], first.size() - sent_, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) return;
    // Where the other side is gone, receive() finds that out after its last words.
    if (count > 0) traffic_ += count;
    sent_ = count < 0 ? first.size() : sent_ + count;
    if (sent_ < first.size()) continue;
    outbox_.pop_front();
    sent_ = 0;
  }
}

std::optional<std::string> Channel::receive() {
  while (!closed_) {
    if (received_ == arriving_.size()) {
      Length next = sizeof(Length);
      if (awaits_length_) std::memcpy(&next, arriving_.data(), sizeof(next));
      std::string whole = std::exchange(arriving_, filled_with<std::string>(next));
      received_ = 0;
      awaits_length_ = !awaits_length_;
      if (awaits_length_) return whole;
      continue;
    }
    const ssize_t count =
        ::recv(socket_.get(), &arriving_[received_], arriving_.size() - received_, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) break;
    closed_ = count <= 0;
    if (closed_) break;
    received_ += count;
    traffic_ += count;
  }
  return std::nullopt;
}

}  // namespace hiptune
