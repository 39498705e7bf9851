// Says which parts of a source some kernels use.
#pragma once

#include "source/tokens.hpp"

namespace hiptune {

class Reach {
 public:
  /// A `launching` function is one that the kernels do not reach, but that names one of them.
  enum class Use { used, launching, unrelated };

  /// The source must outlive it. The kernels are named as in a launch.
  Reach(std::string_view source, std::span<const std::string> kernels);

  /// Takes a part of the source. All that stands outside of functions counts as used.
  Use use_of(std::string_view part) const;

 private:
  /// The functions that are not used.
  std::vector<std::pair<std::string_view, Use>> others_;
};

}  // namespace hiptune
