#pragma once

#include "strategies/strategy.hpp"

namespace hiptune {

/// Picks by expected improvement under a Gaussian process. docs/search.md explains it.
std::unique_ptr<Strategy> make_model_search(const Space& space, const SearchOptions& options);

}  // namespace hiptune
