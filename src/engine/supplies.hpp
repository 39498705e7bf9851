#pragma once

#include <list>

#include "engine/protocol.hpp"

namespace hiptune {

/// What data one worker holds. Past a limit, it is told to drop what was used longest ago.
class Supplies {
 public:
  explicit Supplies(std::size_t most_bytes = 2048 * kMiB) : most_bytes_(most_bytes) {}

  /// What must be sent before a request with this data.
  std::vector<Supply> missing(const std::vector<Data*>& needed) {
    std::vector<Supply> supplies;
    std::list<Held> in_use;
    for (const Data* data : needed) {
      if (std::ranges::count(in_use, data->hash(), &Held::hash) > 0) continue;
      in_use.push_back({data->hash(), data->bytes().size()});
      if (held_.remove_if([&](const Held& held) { return held.hash == data->hash(); }) > 0)
        continue;
      supplies.push_back({*data, {}});
      bytes_ += data->bytes().size();
    }
    for (; !supplies.empty() && bytes_ > most_bytes_ && !held_.empty(); held_.pop_front()) {
      supplies[0].forget.push_back(held_.front().hash);
      bytes_ -= held_.front().bytes;
    }
    held_.splice(held_.end(), in_use);
    return supplies;
  }

 private:
  struct Held {
    std::string hash;
    std::size_t bytes;
  };

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::list<Held> held_;
};

}  // namespace hiptune
