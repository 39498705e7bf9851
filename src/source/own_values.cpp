#include "source/own_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "source/directives.hpp"
#include "source/reach.hpp"
#include "source/system_headers.hpp"
#include "source/tokens.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

class ValueWriter {
 public:
  ValueWriter(std::span<const MacroText> values, std::span<const std::string> kernels)
      : values_(values), kernels_(kernels) {}

  std::string with_macros(const std::string& source) {
    std::string text;
    std::size_t copied = 0;
    int depth = 0;
    const Reach reach(source, kernels_);
    for (const std::string_view token : tokens_of(source)) {
      if (!is_directive(token) ||
          (directive(token, "pragma") && reach.use_of(token) != Reach::Use::used))
        continue;
      depth += directive(token, "if") ? 1 : directive(token, "endif") ? -1 : 0;
      const std::optional<std::string> replacement = replacement_for(token, depth == 0);
      if (!replacement) continue;
      const std::size_t start = token.data() - source.data();
      text.append(source, copied, start - copied).append(*replacement);
      // A comment and the line's end stay.
      const std::size_t comment = token.find("//", token.rfind('\n', token.size() - 2) + 1);
      copied = start + trimmed(token.substr(0, comment)).size();
    }
    return text.append(source, copied);
  }

  std::string with_constants(const std::string& source) {
    const std::vector<std::string_view> lines = split(source, '\n');
    const std::vector<bool> in_comment = lines_in_comments(lines);
    std::vector<std::string> kept(lines.begin(), lines.end());
    const Reach reach(source, kernels_);
    // A launch's own constant is the kernel's only where the kernel has none.
    for (const Reach::Use use : {Reach::Use::used, Reach::Use::launching}) {
      const std::set<std::string> defined_for_kernel = settled_;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (in_comment[i] || in_comment[i + 1]) continue;
        const std::vector<std::string_view> tokens = tokens_of(lines[i]);
        const MacroText* const value = find(constant_defined(tokens));
        if (value == nullptr || reach.use_of(tokens[0]) != use ||
            (use == Reach::Use::launching && defined_for_kernel.contains(value->name)))
          continue;
        const std::string_view name = *std::ranges::find(tokens, value->name);
        const std::string_view before = lines[i].substr(0, name.data() - lines[i].data());
        kept[i] = value->text ? fmt::format("{}{} = {}{}", before, name, *value->text,
                                            lines[i].substr(tokens.back().data() - lines[i].data()))
                              : "";
        settled_.insert(value->name);
      }
    }
    return fmt::format("{}", fmt::join(kept, "\n"));
  }

  std::string missing_macros() const {
    std::string lines;
    for (const MacroText& value : values_) {
      if (value.is_needed && value.text && !settled_.contains(value.name))
        lines += fmt::format("#define {} {}\n", value.name, *value.text);
    }
    return lines;
  }

 private:
  const MacroText* find(std::string_view name) const {
    const auto found = std::ranges::find(values_, name, &MacroText::name);
    return found == values_.end() ? nullptr : &*found;
  }

  std::optional<std::string> replacement_for(std::string_view token, bool always_applies) {
    const std::vector<std::string_view> pragma = tokens_of(directive(token, "pragma").value_or(""));
    if (pragma.size() == 2 && pragma[0] == "unroll") {
      // The tuner takes 0 for the compiler's own choice, and nvcc expands no macro here.
      const MacroText* const count = find(pragma[1]);
      if (count == nullptr || !count->text) return std::nullopt;
      return count->text == "0" ? "" : "#pragma unroll " + *count->text;
    }
    const MacroText* const value = find(macro_changed(token));
    if (value == nullptr) return std::nullopt;
    if (!value->text || directive(token, "undef")) return "";
    if (always_applies) settled_.insert(value->name);
    return fmt::format("#define {} {}", value->name, *value->text);
  }

  std::span<const MacroText> values_;
  std::span<const std::string> kernels_;
  std::set<std::string> settled_;
};

std::size_t end_of_system_headers(const std::string& source) {
  std::size_t end = 0;
  for (const std::string_view token : tokens_of(source)) {
    const std::optional<Include> include = include_on(token);
    if (!include ||
        (include->quoted && !is_library_header(include->name) && !stand_in_for(include->name)))
      break;
    end = std::min(source.find('\n', token.data() - source.data()), source.size() - 1) + 1;
  }
  return end;
}

}  // namespace

std::string with_values(const std::string& source, std::span<const MacroText> values,
                        const std::string& more_lines, std::span<const std::string> kernels) {
  ValueWriter writer(values, kernels);
  std::string text = writer.with_constants(writer.with_macros(source));
  return text.insert(end_of_system_headers(text), writer.missing_macros() + more_lines);
}

}  // namespace hiptune
