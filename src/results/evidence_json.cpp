// Evidence as results files and databases store it.
#include "results/trial_json.hpp"
#include "support/enum_names.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// Calls `visit` with the key and the member of all that JSON holds as it is.
template <class Visit>
void for_each_plain_member(auto& evidence, const Visit& visit) {
  visit("definition_hash", evidence.definition_hash);
  visit("included_files", evidence.included_files);
  visit("judge_identity", evidence.judge_identity);
  visit("overlaps", evidence.overlaps);
  visit("alignment", evidence.alignment);
  visit("variant", evidence.variant);
  visit("any_size", evidence.any_size);
  visit("limits", evidence.limits);
  visit("forgives_wider_data", evidence.forgives_wider_data);
  visit("wrote_nothing", evidence.wrote_nothing);
  visit("blames_call", evidence.blames_call);
  visit("is_fallback", evidence.is_fallback);
  visit("warnings", evidence.warnings);
}

}  // namespace

Json json_of(const Evidence& evidence) {
  Json json = Json::object();
  if (evidence.judge != Judge::none) json["judge"] = name_of(evidence.judge);
  for_each_plain_member(evidence, [&]<class Member>(const char* key, const Member& member) {
    if (member != Member{}) json[key] = member;
  });
  if (!evidence.values.empty()) json["values"] = object_of(evidence.values);
  return json;
}

Evidence read_evidence(const JsonPlace& place) {
  Evidence evidence;
  const std::optional<JsonPlace> own = place.find("evidence");
  if (!own) return evidence;
  if (const auto judge = own->find("judge"))
    evidence.judge = from_name<Judge>(judge->text(), "judge", judge->where());
  for_each_plain_member(
      evidence, [&](const char* key, auto& member) { member = own->value_or(key, member); });
  if (const auto values = own->find("values")) {
    for (const auto& [name, list] : values->members())
      evidence.values.emplace_back(name, list.value());
  }
  return evidence;
}

}  // namespace hiptune
