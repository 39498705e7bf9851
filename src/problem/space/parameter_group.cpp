#include "problem/space/parameter_group.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxListedRows = 1 << 20;
constexpr std::size_t kMaxListingSteps = 6'000'000;
/// Few of a sparse group's combinations are valid, so it is worth some seconds to find them all.
constexpr std::size_t kMaxSparseListingSteps = 60'000'000;
constexpr std::size_t kStepsBetweenStopChecks = 1 << 14;
constexpr std::size_t kMaxWalkingSteps = 200'000'000;
constexpr int kSizeProbes = 2'000;
constexpr int kMaxDeadEnds = 100'000;

}  // namespace

ParameterGroup::ParameterGroup(Parameters parameters, const std::vector<std::size_t>& members,
                               std::vector<Constraint> constraints, const std::stop_token& stop)
    : parameters_(std::move(parameters)),
      constraints_(std::move(constraints)),
      ahead_(members.size()),
      refused_ahead_(constraints_.size()),
      refused_(constraints_.size()) {
  order_members(members);
  const Walk outcome = list(kMaxListingSteps, stop);
  if (listed_) return;
  if (outcome == Walk::out_of_steps) look_ahead();
  const double steps = estimate(stop);
  if (outcome == Walk::out_of_steps && size_ < kMaxListedRows && steps < kMaxSparseListingSteps)
    list(kMaxSparseListingSteps, stop);
  if (listed_) return;
  // Bounds that rule nothing out would only slow the sampling down.
  for (std::vector<std::size_t>& indices : ahead_)
    std::erase_if(indices, [&](std::size_t index) { return !refused_ahead_[index]; });
  if (size_ > 0) return;
  Config config(parameters_->size());
  std::size_t left = kMaxWalkingSteps;
  const Walk search = walk(config, true, left, stop);
  if (Random random;
      search == Walk::found || (search == Walk::out_of_steps && sample(random, config)))
    size_ = 1;
}

void ParameterGroup::look_ahead() {
  for (std::size_t last = 0; last < due_.size(); ++last) {
    for (const std::size_t index : due_[last]) {
      for (std::size_t depth = 0; depth < last; ++depth) {
        if (std::ranges::count(constraints_[index].reads(), members_[depth]) > 0)
          ahead_[depth].push_back(index);
      }
    }
  }
}

/// Sets the size to Knuth's estimate of a tree's leaves, which is the mean product of the choices
/// along random paths. Returns the like estimate of the steps that a listing would take.
double ParameterGroup::estimate(const std::stop_token& stop) {
  Random random;
  Config config(parameters_->size());
  double steps = 0;
  for (int probe = 0; probe < kSizeProbes; ++probe) {
    if (stop.stop_requested()) throw Interrupted();
    size_ += descend(random, config, steps) / kSizeProbes;
  }
  return steps / kSizeProbes;
}

ParameterGroup::ParameterGroup(Parameters parameters, std::vector<Config> configs)
    : parameters_(std::move(parameters)), members_(parameters_->size()), listed_(true) {
  std::iota(members_.begin(), members_.end(), 0);
  std::sort(configs.begin(), configs.end());
  for (const Config& config : configs) rows_.insert(rows_.end(), config.begin(), config.end());
  size_ = static_cast<double>(configs.size());
}

/// Takes first the constraint that lacks the fewest combinations, so that it prunes early.
void ParameterGroup::order_members(const std::vector<std::size_t>& members) {
  const auto placed = [&](std::size_t parameter) {
    return std::find(members_.begin(), members_.end(), parameter) != members_.end();
  };
  const auto lacking = [&](std::size_t constraint) {
    double combinations = 1;
    for (const std::size_t parameter : constraints_[constraint].reads()) {
      if (placed(parameter)) continue;
      combinations *= static_cast<double>((*parameters_)[parameter].values.size());
    }
    return combinations;
  };
  due_.resize(members.size());
  std::vector<std::size_t> waiting(constraints_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  while (!waiting.empty()) {
    const auto cheapest = std::min_element(waiting.begin(), waiting.end(),
                                           [&](auto a, auto b) { return lacking(a) < lacking(b); });
    const std::vector<std::size_t>& reads = constraints_[*cheapest].reads();
    for (const std::size_t parameter : members) {
      if (!placed(parameter) && std::count(reads.begin(), reads.end(), parameter) > 0) {
        members_.push_back(parameter);
      }
    }
    due_[members_.size() - 1].push_back(*cheapest);
    waiting.erase(cheapest);
  }
  if (members_.empty()) members_ = members;
}

ParameterGroup::Walk ParameterGroup::list(std::size_t steps, const std::stop_token& stop) {
  Config config(parameters_->size());
  std::size_t count = 0;
  Walk outcome = walk(config, true, steps, stop);
  for (; outcome == Walk::found && count < kMaxListedRows;
       outcome = walk(config, false, steps, stop)) {
    for (const std::size_t member : members_) rows_.push_back(config[member]);
    ++count;
  }
  listed_ = outcome == Walk::ended;
  if (listed_) size_ = static_cast<double>(count);
  if (!listed_) std::vector<std::uint16_t>().swap(rows_);
  return outcome;
}

std::size_t ParameterGroup::radix(std::size_t depth) const {
  return (*parameters_)[members_[depth]].values.size();
}

bool ParameterGroup::allows(std::size_t depth, const Config& config) const {
  for (const std::size_t index : due_[depth]) {
    const Constraint::Verdict verdict = constraints_[index].judge(config);
    saw_error_ = saw_error_ || verdict == Constraint::Verdict::cannot_be_evaluated;
    if (verdict == Constraint::Verdict::fails) {
      refused_[index] = true;
      return false;
    }
  }
  for (const std::size_t index : ahead_[depth]) {
    if (constraints_[index].must_fail(config, std::span(members_).first(depth + 1))) {
      refused_[index] = refused_ahead_[index] = true;
      return false;
    }
  }
  return true;
}

/// `A % B == 0` may divide by zero where `B > 0` refuses the combination anyway, in either order.
void ParameterGroup::require_evaluable(const Config& config) const {
  if (!saw_error_) return;
  for (const Constraint& constraint : constraints_) {
    if (constraint.judge(config) != Constraint::Verdict::holds) constraint.evaluate(config);
  }
}

/// Depth-first search for the next valid combination.
ParameterGroup::Walk ParameterGroup::walk(Config& config, bool from_start, std::size_t& steps,
                                          const std::stop_token& stop) const {
  std::size_t depth = from_start ? 0 : members_.size() - 1;
  std::size_t value = from_start ? 0 : config[members_[depth]] + 1;
  for (; steps > 0; --steps) {
    if (steps % kStepsBetweenStopChecks == 0 && stop.stop_requested()) throw Interrupted();
    if (value == radix(depth)) {
      if (depth == 0) return Walk::ended;
      value = config[members_[--depth]] + 1;
      continue;
    }
    config[members_[depth]] = static_cast<std::uint16_t>(value);
    if (!allows(depth, config)) {
      ++value;
    } else if (++depth < members_.size()) {
      value = 0;
    } else {
      require_evaluable(config);
      return Walk::found;
    }
  }
  return Walk::out_of_steps;
}

/// Picks each value among those still allowed. Returns the product of the numbers of choices,
/// which is zero at a dead end, and adds to `steps` those of a tree that were like this all over.
double ParameterGroup::descend(Random& random, Config& config, double& steps) const {
  double choices = 1;
  std::vector<std::uint16_t> allowed;
  for (std::size_t depth = 0; depth < members_.size(); ++depth) {
    steps += choices * static_cast<double>(radix(depth));
    allowed.clear();
    std::uint16_t& value = config[members_[depth]];
    for (value = 0; value < radix(depth); ++value) {
      if (allows(depth, config)) allowed.push_back(value);
    }
    if (allowed.empty()) return 0;
    value = allowed[random_below(random, allowed.size())];
    choices *= static_cast<double>(allowed.size());
  }
  require_evaluable(config);
  return choices;
}

std::optional<double> ParameterGroup::count(std::size_t steps, const std::stop_token& stop) const {
  if (listed_) return size_;
  if (size_ > static_cast<double>(steps)) return std::nullopt;
  Config config(parameters_->size());
  double count = 0;
  Walk outcome = walk(config, true, steps, stop);
  for (; outcome == Walk::found; outcome = walk(config, false, steps, stop)) ++count;
  return outcome == Walk::ended ? std::optional(count) : std::nullopt;
}

std::size_t ParameterGroup::lower_bound(const Config& config) const {
  const auto precedes = [&](std::size_t row) {
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const std::uint16_t value = rows_[row * members_.size() + i];
      if (value != config[members_[i]]) return value < config[members_[i]];
    }
    return false;
  };
  std::size_t low = 0;
  for (auto high = static_cast<std::size_t>(size_); low < high;) {
    const std::size_t middle = std::midpoint(low, high);
    if (precedes(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool ParameterGroup::copy_row(std::size_t row, Config& config) const {
  if (row >= static_cast<std::size_t>(size_)) return false;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    config[members_[i]] = rows_[row * members_.size() + i];
  }
  return true;
}

bool ParameterGroup::contains(const Config& config) const {
  if (!listed_) {
    return std::all_of(constraints_.begin(), constraints_.end(), [&](const Constraint& c) {
      return c.judge(config) == Constraint::Verdict::holds;
    });
  }
  Config nearest = config;
  return copy_row(lower_bound(config), nearest) && nearest == config;
}

bool ParameterGroup::sample(Random& random, Config& config) const {
  if (listed_) return copy_row(random_below(random, static_cast<std::size_t>(size_)), config);
  for (int attempt = 0; attempt < kMaxDeadEnds; ++attempt) {
    if (double steps = 0; descend(random, config, steps) > 0) return true;
  }
  return false;
}

bool ParameterGroup::first(Config& config) const {
  std::size_t steps = kMaxWalkingSteps;
  return listed_ ? copy_row(0, config) : walk(config, true, steps) == Walk::found;
}

bool ParameterGroup::next(Config& config) const {
  std::size_t steps = std::numeric_limits<std::size_t>::max();
  return listed_ ? copy_row(lower_bound(config) + 1, config)
                 : walk(config, false, steps) == Walk::found;
}

std::vector<std::string> ParameterGroup::refusers() const {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < constraints_.size(); ++i) {
    if (refused_[i]) texts.push_back(constraints_[i].expression().text());
  }
  return texts;
}

}  // namespace hiptune
