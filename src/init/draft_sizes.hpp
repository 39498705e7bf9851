// Chooses a draft's sizes, and the names that its arguments have.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "hiptune/expression.hpp"
#include "init/kernel_facts.hpp"

namespace hiptune {

/// Returns nothing where the text is no expression, or has no number as its value in this scope.
std::optional<Value> number_from(const std::string& text, const Scope& scope);

/// Returns `wanted` as an identifier that is not yet in `taken`, and adds it there.
std::string claim_name(const std::string& wanted, std::set<std::string>& taken);

struct DraftSizes {
  /// The integer parameters become sizes. Without any there is one, which only the draft reads.
  DraftSizes(const KernelFacts& facts, std::size_t dimensions);

  /// Returns the name of a slot's size, or else its value, as an expression.
  std::string expression_of(const Slot& slot) const;

  Assignment sizes;
  Assignment cpu_sizes;
  std::map<const Slot*, std::string> name_by_slot;
  /// The sizes for which the source has no value.
  std::vector<std::string> guessed;
  /// The default of each size and the first value of each setting.
  Scope scope;
  /// Every buffer gets this many elements, since no signature tells how many it needs.
  std::string elements;
  bool is_capped = false;
};

}  // namespace hiptune
