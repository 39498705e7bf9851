#include "init/draft_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "source/tokens.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// A cast pointer usually loads several elements at once, and an assertion usually asks for a
/// multiple of something.
bool may_need_round_sizes(std::string_view code) {
  return std::ranges::any_of(std::array{"reinterpret_cast", " *)", "__assert"},
                             [&](const char* sign) { return code.find(sign) != code.npos; });
}

/// Returns the kernel's lines that compare an index with the whole of this variable.
std::vector<std::string_view> lines_bounded_by(const std::string& variable, std::string_view code) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(code, '\n')) {
    for (const char* comparison : {" < ", " >= "}) {
      for (const char* end : {")", ";", " &&", " ||"}) {
        if (line.find(comparison + variable + end) != line.npos) lines.push_back(trimmed(line));
      }
    }
  }
  return lines;
}

/// Either the grid rounds the size up and an `if` stops the spare threads, or the threads stride
/// over it in a loop. A grid that rounds it down would leave out the last elements.
bool may_be_ragged(const Slot& slot, const std::string& size, const KernelBody& body,
                   const LaunchRule& launch) {
  bool is_rounded_up = false;
  for (const Expression& side : launch.grid) {
    const std::string text = side.as_value().display();
    if (!mentions(tokens_of(std::regex_replace(text, std::regex("//"), "/")), size)) continue;
    if (text.find("//") != text.npos || text.find(">>") != text.npos) return false;
    is_rounded_up = is_rounded_up || text.starts_with("ceil_div(");
  }
  return std::ranges::any_of(lines_bounded_by(slot.name, body.text), [&](std::string_view line) {
    if (line.starts_with("if (")) return is_rounded_up;
    return line.starts_with("for (") && line.find("blockDim.", line.rfind(';')) != line.npos;
  });
}

}  // namespace

void draft_ragged_check(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft) {
  if (may_need_round_sizes(facts.body.text)) return;
  NamedExpressions ragged;
  for (const auto& [size, value] : sizes.sizes) {
    for (const auto& [slot, name] : sizes.name_by_slot) {
      if (name == size && value.integer() > 2 &&
          may_be_ragged(*slot, size, facts.body, draft.definition.launches[0]))
        ragged.emplace_back(size, Expression(size + " // 2 + 1"));
    }
  }
  if (ragged.empty()) return;
  draft.definition.also_check = {std::move(ragged)};
  draft.notes.emplace_back(
      "The kernel seems to test its bounds, so also_check is a guess at a ragged size");
}

}  // namespace hiptune
