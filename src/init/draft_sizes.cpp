#include "init/draft_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hiptune/error.hpp"
#include "model/built_in_names.hpp"

namespace hiptune {
namespace {

/// Guessed sizes multiply to 2 to these powers, which keeps a GPU busy and the cpu backend quick.
constexpr std::size_t kGpuExponent = 24;
constexpr std::size_t kCpuExponent = 16;
/// The source's own sizes often overlap, as a length and its factors do, so their product is
/// capped.
constexpr std::int64_t kMostElements = std::int64_t{1} << 26;

bool may_be_size(const Slot& slot, const Scope& scope) {
  const bool is_wide_integer = slot.element.ends_with("int32") || slot.element.ends_with("int64");
  if (slot.kind != Slot::Kind::numbers || slot.count != 1 || !slot.is_arithmetic ||
      !is_wide_integer)
    return false;
  const std::optional<Value> own = number_from(slot.value, scope);
  return !own || (own->is_integer() && own->integer() > 0);
}

/// A struct's integers are taken for sizes only where it has a pointer that they could describe.
std::vector<const Slot*> size_slots(const KernelFacts& facts, const Scope& scope) {
  std::vector<const Slot*> slots;
  for (const ParameterFacts& parameter : facts.parameters) {
    if (!parameter.is_struct && may_be_size(parameter.whole, scope))
      slots.push_back(&parameter.whole);
    if (std::ranges::count(parameter.members, Slot::Kind::pointer, &Slot::kind) == 0) continue;
    for (const Slot& member : parameter.members) {
      if (may_be_size(member, scope)) slots.push_back(&member);
    }
  }
  return slots;
}

std::string product_of(const Assignment& sizes, std::size_t dimensions, bool all_guessed) {
  std::vector<std::string> factors;
  double product = 1;
  // A single size is each side of a square or a cube.
  const std::size_t count = all_guessed ? std::max(sizes.size(), dimensions) : sizes.size();
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [name, value] = sizes[std::min(i, sizes.size() - 1)];
    factors.push_back(name);
    product *= value.number();
  }
  if (product > kMostElements && factors.size() > 1) return std::to_string(kMostElements);
  return fmt::format("{}", fmt::join(factors, " * "));
}

}  // namespace

std::optional<Value> number_from(const std::string& text, const Scope& scope) {
  if (text.empty()) return std::nullopt;
  try {
    const Value value = Expression(text).evaluate(scope);
    return value.is_number() ? std::optional(value) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string claim_name(const std::string& wanted, std::set<std::string>& taken) {
  std::string name;
  for (const unsigned char c : wanted) {
    if (c != ']') name += std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
  }
  while (!taken.insert(name).second) name += '_';
  return name;
}

DraftSizes::DraftSizes(const KernelFacts& facts, std::size_t dimensions) {
  // A size is a name in expressions, which have words of their own, and `i` as an element's index.
  std::set<std::string> taken{"and",  "or",   "not",   "in",    "if",  "else",
                              "for",  "True", "False", "i",     "abs", "len",
                              "list", "max",  "min",   "range", "sum", "ceil_div"};
  for (const auto& [name, value] : built_in_names({}, {})) taken.insert(name);
  for (const Setting& setting : facts.settings) {
    taken.insert(setting.name);
    scope.emplace(setting.name, setting.value);
  }
  const std::vector<const Slot*> slots = size_slots(facts, scope);
  const std::size_t factors = std::max(slots.size(), dimensions);
  const auto add = [&](const std::string& wanted, const std::optional<Value>& own) {
    const std::string name = claim_name(wanted, taken);
    const std::int64_t size = own ? own->integer() : 1 << (kGpuExponent / factors);
    if (!own) guessed.push_back(name);
    sizes.emplace_back(name, size);
    cpu_sizes.emplace_back(name, std::min<std::int64_t>(size, 1 << (kCpuExponent / factors)));
    return name;
  };
  for (const Slot* slot : slots)
    name_by_slot[slot] = add(slot->name, number_from(slot->value, scope));
  if (slots.empty()) add("n", std::nullopt);
  scope.insert(sizes.begin(), sizes.end());
  elements = product_of(sizes, dimensions, guessed.size() == sizes.size());
  is_capped = elements == std::to_string(kMostElements);
}

std::string DraftSizes::expression_of(const Slot& slot) const {
  if (name_by_slot.contains(&slot)) return name_by_slot.at(&slot);
  if (const std::optional<Value> own = number_from(slot.value, scope)) return own->display();
  return slot.element.find("float") == std::string::npos ? "1" : "0.5";
}

}  // namespace hiptune
