#pragma once

#include <optional>
#include <set>

#include "problem/space/space.hpp"

namespace hiptune {

/// The configurations of a space that have not been tried yet.
class Unseen {
 public:
  explicit Unseen(const Space& space) : space_(space), cursor_(space.after(std::nullopt)) {}

  bool contains(const Config& valid) const { return !seen_.contains(valid); }
  std::size_t seen() const { return seen_.size(); }
  /// Returns whether it was still unseen.
  bool remove(const Config& config) { return seen_.insert(config).second; }

  std::optional<Config> first() {
    while (cursor_ && !contains(*cursor_)) cursor_ = space_.after(cursor_);
    return cursor_;
  }

  std::optional<Config> any(Random& random) {
    // Drawing fails this often only where next to nothing is left.
    constexpr int kMostDraws = 1000;
    for (int draw = 0; draw < kMostDraws; ++draw) {
      std::optional<Config> config = space_.sample(random);
      if (!config) break;
      if (contains(*config)) return config;
    }
    return first();
  }

 private:
  const Space& space_;
  std::optional<Config> cursor_;
  std::set<Config> seen_;
};

}  // namespace hiptune
