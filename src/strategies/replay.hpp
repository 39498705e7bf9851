#pragma once

#include <map>
#include <vector>

#include "hiptune/observer.hpp"
#include "strategies/strategy.hpp"

namespace hiptune {

/// Runs searches over recorded times. A strategy sees only the times that it asks for.
class Replay {
 public:
  /// Takes the trials of a Recording.
  explicit Replay(std::vector<Trial> recording);

  const Space& space() const { return space_; }
  double optimum_ms() const;

  /// Answers come in the order of asking, each once `in_flight` are open.
  Results run(const SearchOptions& options, std::size_t in_flight, Observer& observer,
              const std::stop_token& stop = {}) const;

 private:
  Space make_space();

  std::vector<Trial> recording_;
  std::map<Config, std::size_t> rows_;
  Space space_;
};

}  // namespace hiptune
