#pragma once

#include <string>

#include "support/files.hpp"

namespace hiptune {

enum class Storage { disk, embedded };

/// A kernel file with its quoted includes spliced in. One text is then all that a compiler, a cache
/// key or a worker on another machine needs.
struct Source {
  std::string text;
};

Source load_source(const Path& path, Storage storage);

}  // namespace hiptune
