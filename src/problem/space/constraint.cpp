#include "problem/space/constraint.hpp"

#include <algorithm>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxRememberedVerdicts = 1 << 20;

}  // namespace

Constraint::Constraint(Expression expression, Parameters parameters, const Scope& fixed)
    : expression_(std::move(expression)),
      parameters_(std::move(parameters)),
      fixed_(std::make_shared<const Scope>(fixed)) {
  std::size_t combinations = 1;
  for (const std::string& name : expression_.names()) {
    const auto found = std::find_if(parameters_->begin(), parameters_->end(),
                                    [&](const Parameter& p) { return p.name == name; });
    if (found == parameters_->end()) {
      if (!fixed_->contains(name)) {
        std::vector<std::string> known;
        for (const Parameter& parameter : *parameters_) known.push_back(parameter.name);
        for (const auto& entry : *fixed_) known.push_back(entry.first);
        expression_.fail(unknown_name("name", name, known));
      }
      values_.push_back(&fixed_->at(name));
      bounds_.push_back(bounds_of({values_.back(), 1}));
      continue;
    }
    reads_.push_back(found - parameters_->begin());
    slots_.push_back(values_.size());
    strides_.push_back(combinations);
    values_.push_back(nullptr);
    bounds_.emplace_back();
    bounds_of_all_values_.push_back(bounds_of(found->values));
    combinations = std::min(combinations * found->values.size(), kMaxRememberedVerdicts + 1);
  }
  if (combinations <= kMaxRememberedVerdicts) verdicts_.resize(combinations);
}

bool Constraint::evaluate(const Config& config) const {
  for (std::size_t i = 0; i < reads_.size(); ++i) {
    values_[slots_[i]] = &(*parameters_)[reads_[i]].values[config[reads_[i]]];
  }
  return expression_.evaluate(values_).truth();
}

Constraint::Verdict Constraint::judge(const Config& config) const {
  std::size_t index = 0;
  for (std::size_t i = 0; i < reads_.size(); ++i) index += strides_[i] * config[reads_[i]];
  Verdict forgotten = Verdict::unknown;
  Verdict& verdict = verdicts_.empty() ? forgotten : verdicts_[index];
  if (verdict != Verdict::unknown) return verdict;
  try {
    verdict = evaluate(config) ? Verdict::holds : Verdict::fails;
  } catch (const InputError&) {
    verdict = Verdict::cannot_be_evaluated;
  }
  return verdict;
}

bool Constraint::must_fail(const Config& config, std::span<const std::size_t> chosen) const {
  for (std::size_t i = 0; i < reads_.size(); ++i) {
    const bool has_value = std::ranges::count(chosen, reads_[i]) > 0;
    bounds_[slots_[i]] = has_value
                             ? bounds_of({&(*parameters_)[reads_[i]].values[config[reads_[i]]], 1})
                             : bounds_of_all_values_[i];
  }
  return hiptune::must_fail(expression_, bounds_);
}

}  // namespace hiptune
