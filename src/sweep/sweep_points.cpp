#include "sweep/sweep_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace hiptune {
namespace {

std::string ranges_option() { return option_name("SweepOptions::ranges"); }
constexpr std::size_t kMostPoints = 10'000;

std::vector<SweepPoint> steps_together(const Assignment& ranges) {
  std::vector<SweepPoint> steps(values_in(ranges[0], ranges_option()).size());
  for (const auto& range : ranges) {
    const Value::List& sizes = values_in(range, ranges_option());
    if (sizes.size() != steps.size()) {
      throw InputError(
          fmt::format("{}: {} has {} sizes and {} has {}, but they advance together without "
                      "{}",
                      ranges_option(), ranges[0].first, steps.size(), range.first, sizes.size(),
                      option_name("SweepOptions::cross")));
    }
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i].sizes.emplace_back(range.first, sizes[i]);
  }
  return steps;
}

std::vector<SweepPoint> crossed(const std::vector<SweepPoint>& shapes,
                                const std::vector<SweepPoint>& steps) {
  if (shapes.size() * steps.size() > kMostPoints)
    throw InputError(fmt::format("a sweep has at most {} shapes", kMostPoints));
  std::vector<SweepPoint> all;
  for (const SweepPoint& shape : shapes) {
    for (const SweepPoint& step : steps)
      std::ranges::copy(step.sizes, std::back_inserter(all.emplace_back(shape).sizes));
  }
  return all;
}

}  // namespace

const Value::List& values_in(const Assignment::value_type& entry, std::string_view option) {
  if (!entry.second.is_list() || entry.second.list().empty())
    throw InputError(fmt::format("{}: {} needs a list of values", option, entry.first));
  return entry.second.list();
}

std::vector<SweepPoint> sweep_points(const SweepOptions& sweep, const Assignment& other_sizes,
                                     const std::vector<Problem>& problems,
                                     std::vector<std::string>& notes) {
  if (sweep.ranges.empty() && sweep.shapes.empty())
    throw InputError(fmt::format("{}: give at least one, or {}", ranges_option(),
                                 option_name("SweepOptions::shapes")));
  std::vector<SweepPoint> all = points_for(sweep.shapes, problems, notes);
  all = crossed(all.empty() ? std::vector<SweepPoint>(1) : all, std::vector<SweepPoint>(1));
  if (sweep.cross) {
    for (const auto& range : sweep.ranges) all = crossed(all, steps_together({range}));
  } else if (!sweep.ranges.empty()) {
    all = crossed(all, steps_together(sweep.ranges));
  }
  std::vector<SweepPoint> points;
  std::map<std::string, std::size_t> places;
  for (SweepPoint& shape : all) {
    Scope given(other_sizes.begin(), other_sizes.end());
    for (const auto& size : shape.sizes) {
      if (!given.insert(size).second) {
        throw InputError(fmt::format("{}: {} is given twice",
                                     shape.origin.empty() ? ranges_option() : shape.origin,
                                     size.first));
      }
    }
    const auto [place, is_new] =
        places.emplace(describe({given.begin(), given.end()}) + describe(shape.scalars) +
                           std::string(shape.precision.value_or(Precision{}).name),
                       points.size());
    if (is_new) {
      points.push_back(std::move(shape));
    } else {
      points[place->second].weight += shape.weight;
    }
  }
  // The shapes of one precision form a series.
  std::ranges::stable_sort(points, {}, [](const SweepPoint& point) {
    return point.precision.value_or(Precision{}).name;
  });
  return points;
}

}  // namespace hiptune
