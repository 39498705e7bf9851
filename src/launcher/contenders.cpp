#include "launcher/contenders.hpp"

#include <fmt/format.h>

#include "engine/option_checks.hpp"

namespace hiptune {

void Contenders::note_obstacle(std::string text) {
  if (first_obstacle_.empty()) first_obstacle_ = std::move(text);
}

bool Contenders::allows(const Assignment& parameters) const {
  try {
    return call_.instance.allows(parameters);
  } catch (const ExpressionError&) {
    return false;
  }
}

/// A value that `--set` gave a search of the present problem counts as listed.
bool Contenders::is_offered(const Contender& contender) const {
  const EvidenceIndex::Entry& source = *contender.source;
  const bool is_same_call = source.call.device == call_.call_class.device &&
                            source.call.numbers == call_.call_class.numbers;
  const std::vector<Parameter>& lists = call_.instance.space().parameters();
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const bool is_fixed_list = setup_.problem.parameters[i].values.names().empty();
    if (std::ranges::count(lists[i].values, contender.parameters[i].second) == 0 &&
        !(source.is_current && (is_same_call || is_fixed_list)))
      return false;
  }
  return true;
}

bool Contenders::any_row_of(const EvidenceIndex::Entries& entries, bool are_tuned,
                            const std::function<bool(const Contender&)>& visit) {
  for (const EvidenceIndex::Entry* entry : entries) {
    const Record& record = *entry->record;
    for (const Record::Row& row : record.rows) {
      Contender contender{.source = entry, .row = &row, .is_tuned = are_tuned};
      for (const ParameterRule& rule : setup_.problem.parameters)
        contender.parameters.emplace_back(
            rule.name,
            row.values[std::ranges::find(record.names, rule.name) - record.names.begin()]);
      if (!is_offered(contender) || !allows(contender.parameters)) {
        has_broken_constraint_ = true;
        note_obstacle(
            fmt::format("the problem does not allow {} here", describe(contender.parameters)));
      } else if (visit(contender)) {
        return true;
      }
    }
  }
  return false;
}

const CompiledChoice* Contenders::compiled(const Assignment& parameters) {
  const auto [entry, is_new] = compiled_.try_emplace(describe(parameters));
  try {
    if (is_new)
      entry->second = compiler_.compile(call_.instance, parameters, call_.options.compiler);
  } catch (const ExpressionError& error) {
    if (call_.instance.fails_for_all(error)) throw;
    note_obstacle(error.what());
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    note_obstacle(error.what());
  }
  return entry->second ? &*entry->second : nullptr;
}

const std::vector<Assignment>& Contenders::reserves() {
  if (!reserves_.empty()) return reserves_;
  const Instance whole(at_one_size(setup_.problem), call_.options, call_.site.target);
  require_configurations(whole);
  return reserves_ = whole.baselines();
}

const std::optional<Assignment>& Contenders::baseline() {
  if (baseline_) return *baseline_;
  if (const Assignment own = call_.instance.own_configuration();
      allows(own) && compiled(own) != nullptr)
    return baseline_.emplace(own);
  const auto first = std::ranges::find_if(
      reserves(), [&](const Assignment& one) { return compiled(one) != nullptr; });
  return baseline_.emplace(first == reserves_.end() ? std::nullopt : std::optional(*first));
}

}  // namespace hiptune
