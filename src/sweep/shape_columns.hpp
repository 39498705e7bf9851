// Finds what the columns of a list of shapes mean to the problems of a sweep.
#pragma once

#include "hiptune/session.hpp"
#include "hiptune/shapes.hpp"

namespace hiptune {

/// A shape whose sizes are spelt as in the problems.
struct SweepPoint : Shape {
  Assignment scalars = {};
  std::optional<Precision> precision = {};
};

/// Adds a note for each row and column that it leaves out. Throws InputError for a cell that does
/// not suit its column, and for a column of sizes that no problem has.
std::vector<SweepPoint> points_for(const std::vector<Shape>& shapes,
                                   const std::vector<Problem>& problems,
                                   std::vector<std::string>& notes);

}  // namespace hiptune
