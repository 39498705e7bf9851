#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "problem/space/constraint.hpp"

namespace hiptune {

/// Parameters that constraints tie together. A space is the product of its groups, so only a group
/// is ever listed, and one too large for that is sampled.
/// The methods read and write only the group's own entries of a Config.
class ParameterGroup {
 public:
  /// The constructor and count() throw Interrupted on a request to stop.
  ParameterGroup(Parameters parameters, const std::vector<std::size_t>& members,
                 std::vector<Constraint> constraints, const std::stop_token& stop);
  /// All parameters, with exactly these combinations.
  ParameterGroup(Parameters parameters, std::vector<Config> configs);

  bool listed() const { return listed_; }
  /// An estimate unless listed().
  double size() const { return size_; }
  /// Counts a group that is not listed, if that takes at most `steps`.
  std::optional<double> count(std::size_t steps, const std::stop_token& stop) const;

  bool contains(const Config& config) const;
  /// Returns false where no valid combination was found.
  bool sample(Random& random, Config& config) const;
  bool first(Config& config) const;
  bool next(Config& config) const;

  /// The constraints that refused a combination while the group was listed.
  std::vector<std::string> refusers() const;

 private:
  enum class Walk { found, ended, out_of_steps };

  void order_members(const std::vector<std::size_t>& members);
  Walk list(std::size_t steps, const std::stop_token& stop);
  void look_ahead();
  double estimate(const std::stop_token& stop);
  std::size_t radix(std::size_t depth) const;
  bool allows(std::size_t depth, const Config& config) const;
  void require_evaluable(const Config& config) const;
  Walk walk(Config& config, bool from_start, std::size_t& steps,
            const std::stop_token& stop = {}) const;
  double descend(Random& random, Config& config, double& steps) const;
  std::size_t lower_bound(const Config& config) const;
  bool copy_row(std::size_t row, Config& config) const;

  Parameters parameters_;
  std::vector<std::size_t> members_;
  std::vector<Constraint> constraints_;
  /// For each depth, the constraints whose last parameter is chosen there.
  std::vector<std::vector<std::size_t>> due_;
  /// In a group that is hard to list, these constraints are judged at each depth by their bounds.
  std::vector<std::vector<std::size_t>> ahead_;
  mutable std::vector<bool> refused_ahead_;
  mutable std::vector<bool> refused_;
  mutable bool saw_error_ = false;
  bool listed_ = false;
  double size_ = 0;
  /// Sorted rows of members_.size() entries.
  std::vector<std::uint16_t> rows_;
};

}  // namespace hiptune
