#include "source/own_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "source/directives.hpp"
#include "source/reach.hpp"
#include "source/system_headers.hpp"
#include "source/text_edits.hpp"

namespace hiptune {
namespace {

/// A place at which a source sets or uses a parameter. Its views point into the source.
struct OwnValue {
  enum class Kind { macro, undefinition, constant, unroll };
  Kind kind;
  std::string_view name;
  /// A macro's whole directive. For the other kinds, the line without its end.
  std::string_view whole;
  /// The part that a new value replaces: a directive less its comment, or `NAME = 4`.
  std::string_view definition;
  std::string_view value = {};
  std::size_t line = 0;
  bool is_conditional = false;
};

std::string_view text_of_value(Tokens value) {
  if (value.size() > 2 && value.front() == "(" && value.back() == ")")
    value = value.subspan(1, value.size() - 2);
  return value.empty() ? "" : std::string_view(value.front().begin(), value.back().end());
}

std::optional<OwnValue> value_in_directive(std::string_view token) {
  const std::vector<std::string_view> words = tokens_of(token.substr(1));
  if (words.size() < 2) return std::nullopt;
  const std::string_view definition(token.begin(), words.back().end());
  if (words[0] == "define")
    return OwnValue{OwnValue::Kind::macro, words[1], token, definition,
                    text_of_value(Tokens(words).subspan(2))};
  if (words[0] == "undef")
    return OwnValue{OwnValue::Kind::undefinition, words[1], token, definition};
  if (words.size() == 3 && words[0] == "pragma" && words[1] == "unroll")
    return OwnValue{OwnValue::Kind::unroll, words[2], token, definition};
  return std::nullopt;
}

/// Reads a line such as `constexpr int N = 4;` or `const int N{4};`.
std::optional<OwnValue> constant_on(std::string_view line) {
  const std::vector<std::string_view> words = tokens_of(line);
  const auto opener =
      std::ranges::find_if(words, [](auto word) { return word == "=" || word == "{"; });
  if (words.size() < 5 || words.back() != ";" || words.end() - opener < 3 ||
      std::ranges::count(words, ";") > 1 || mentions(words, ",") ||
      !(mentions(Tokens(words).first(2), "constexpr") || mentions(Tokens(words).first(2), "const")))
    return std::nullopt;
  const std::string_view name = declared_name({words.begin(), opener});
  if (name.empty()) return std::nullopt;
  return OwnValue{OwnValue::Kind::constant,
                  name,
                  line,
                  {name.begin(), words.back().begin()},
                  text_of_value({opener + 1, words.end() - (*opener == "{" ? 2 : 1)})};
}

std::vector<OwnValue> own_values_in(std::string_view source, std::span<const std::string> names) {
  const auto is_wanted = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
  if (std::ranges::none_of(names,
                           [&](const auto& name) { return source.find(name) != source.npos; }))
    return {};
  const std::vector<std::string_view> lines = split(source, '\n');
  const std::vector<bool> is_continued = continued_lines(source);
  std::vector<OwnValue> all;
  std::size_t line = 0;
  std::size_t last_line_read = SIZE_MAX;
  int depth = 0;
  for (const std::string_view token : tokens_of(source)) {
    while (lines[line].end() < token.begin()) ++line;
    std::optional<OwnValue> found;
    if (is_directive(token)) {
      depth += directive(token, "if") ? 1 : directive(token, "endif") ? -1 : 0;
      found = value_in_directive(token);
    } else if (is_wanted(token) && std::exchange(last_line_read, line) != line) {
      found = constant_on(lines[line]);
    }
    if (!found || !is_wanted(found->name)) continue;
    if (found->kind >= OwnValue::Kind::constant) {
      if (is_continued[line] || is_continued[line + 1] ||
          (!all.empty() && all.back().line == line + 1))
        continue;
      found->whole = lines[line];
    }
    found->line = line + 1;
    found->is_conditional = depth != 0;
    all.push_back(*found);
    last_line_read = line;
  }
  return all;
}

std::size_t end_of_system_headers(std::string_view source) {
  std::size_t end = 0;
  for (const std::string_view token : tokens_of(source)) {
    const std::optional<Include> include = include_on(token);
    if (!include ||
        (include->quoted && !is_library_header(include->name) && !stand_in_for(include->name)))
      break;
    end = token.end() - source.begin();
  }
  return end;
}

}  // namespace

void add_own_values(std::string_view content, std::span<const std::string> parameters,
                    OwnValues& values) {
  for (const OwnValue& own : own_values_in(content, parameters)) {
    if (!own.value.empty()) values[std::string(own.name)].emplace(own.value);
  }
}

std::string without_own_values(std::string_view content, const Path& path,
                               const SourceOptions& options) {
  TextEdits edits(content);
  for (const OwnValue& own : own_values_in(content, options.parameters)) {
    const std::string next_marker(trimmed(line_marker(own.line + 1, path)));
    std::string replacement(std::ranges::count(own.whole, '\n'), '\n');
    if (own.kind == OwnValue::Kind::unroll) {
      // Other tuners take 0 for the compiler's own choice, and clang refuses it.
      replacement = fmt::format("#if !defined({0}) || {0} != 0\n{1}\n#endif\n{2}", own.name,
                                own.whole, next_marker);
    } else if (own.kind == OwnValue::Kind::constant &&
               std::ranges::count(options.template_arguments, own.name) > 0) {
      // Where such a parameter is no macro, the source's own launches still need the constant.
      replacement = fmt::format("#ifndef {}\n{}{}\n#endif\n{}", own.name,
                                line_marker(own.line, path), own.whole, next_marker);
    }
    edits.replace(own.whole, std::move(replacement));
  }
  return edits.result();
}

std::string with_values(std::string_view source, std::span<const MacroText> values,
                        const std::string& more_lines, std::span<const std::string> kernels) {
  using enum OwnValue::Kind;
  std::vector<std::string> names;
  std::ranges::transform(values, std::back_inserter(names), &MacroText::name);
  const std::vector<OwnValue> all = own_values_in(source, names);
  const Reach reach(source, kernels);
  TextEdits edits(source);
  std::set<std::string_view> settled;
  // A launch's own constant is the kernel's only where the kernel has none.
  for (const Reach::Use use : {Reach::Use::used, Reach::Use::launching}) {
    const std::set<std::string_view> settled_before = settled;
    for (const OwnValue& own : all) {
      if ((own.kind >= constant ? reach.use_of(own.name) : Reach::Use::used) != use ||
          settled_before.contains(own.name))
        continue;
      const std::optional<std::string>& text =
          std::ranges::find(values, own.name, &MacroText::name)->text;
      if (own.kind == unroll) {
        // The tuner takes 0 for the compiler's own choice, and nvcc expands no macro here.
        if (text && use == Reach::Use::used)
          edits.replace(own.definition, text == "0" ? "" : "#pragma unroll " + *text);
      } else if (!text || own.kind == undefinition) {
        edits.replace(own.kind == constant ? own.whole : own.definition, "");
      } else {
        edits.replace(own.definition, own.kind == macro
                                          ? fmt::format("#define {} {}", own.name, *text)
                                          : fmt::format("{} = {}", own.name, *text));
        if (own.kind == constant || !own.is_conditional) settled.insert(own.name);
      }
    }
  }
  std::string missing;
  for (const MacroText& value : values) {
    if (value.is_needed && value.text && !settled.contains(value.name))
      missing += fmt::format("#define {} {}\n", value.name, *value.text);
  }
  edits.replace(source.substr(end_of_system_headers(source), 0), missing + more_lines);
  return edits.result();
}

}  // namespace hiptune
