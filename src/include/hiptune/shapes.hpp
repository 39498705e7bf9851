// Lists of shapes for a sweep, and the few configurations that serve them all.
#pragma once

#include "hiptune/results.hpp"

namespace HIPTUNE_EXPORT hiptune {

struct Shape {
  Assignment sizes = {};
  /// Says how much this shape counts in a Portfolio.
  double weight = 1;
  /// Messages use this to say where the shape came from.
  std::string origin = {};
  /// Cells that hold no positive integer. A sweep finds out what they mean to its problems.
  Assignment others = {};
  /// A sweep leaves out a row of totals, and says so.
  bool is_total = false;
};

/// Reads a CSV file with one row per shape, as docs/reports.md describes it. Throws InputError.
HIPTUNE_EXPORT std::vector<Shape> read_shapes(const std::filesystem::path& path);

/// A few configurations, of which each shape takes the one that suits it best.
struct Portfolio {
  struct Service {
    /// An index in `configurations`, or empty where none of them passed on the shape.
    std::optional<std::size_t> configuration = {};
    /// Its cost over that of the shape's best, so 1.02 is 2% slower.
    double slowdown = 1;
  };

  std::vector<Assignment> configurations = {};
  /// There is one for each run.
  std::vector<Service> services = {};
  /// The weighted geometric mean over the shapes that are served.
  double mean_slowdown = 1;
};

/// The runs are those of one problem at different sizes. It takes at most `count` configurations,
/// and counts one only on the shapes where it was measured.
HIPTUNE_EXPORT Portfolio choose_portfolio(const std::vector<const Results*>& runs,
                                          std::size_t count);

}  // namespace hiptune
