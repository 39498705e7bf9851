#include "source/directives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "source/tokens.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// Takes and returns what would end the block comment or the raw string that is open, if one is.
std::string still_open_after(std::string_view line, std::string end) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    if (!end.empty()) {
      if (rest.starts_with(end)) i += std::exchange(end, {}).size() - 1;
    } else if (rest[0] == '\\') {
      ++i;
    } else if (quote != 0) {
      if (rest[0] == quote) quote = 0;
    } else if (rest.starts_with("//")) {
      break;
    } else if (rest.starts_with("/*")) {
      end = "*/";
      ++i;
    } else if (rest.starts_with("R\"")) {
      end = raw_string_end(rest);
    } else if (rest[0] == '"' || rest.starts_with("'\"'")) {
      quote = rest[0];
    }
  }
  return end;
}

std::string without_own_macros(const std::string& content,
                               std::span<const std::string> parameters) {
  std::string kept;
  std::size_t copied = 0;
  for (const std::string_view token : tokens_of(content)) {
    if (!is_directive(token) || std::ranges::count(parameters, macro_changed(token)) == 0) continue;
    const std::size_t start = token.data() - content.data();
    kept.append(content, copied, start - copied).append(std::ranges::count(token, '\n'), '\n');
    copied = start + token.size();
  }
  return kept.append(content, copied);
}

}  // namespace

std::string_view constant_defined(Tokens line) {
  const auto value = std::ranges::find_if(
      line, [](std::string_view token) { return token == "=" || token == "{"; });
  const bool whole = line.size() > 4 && line.back() == ";" && value != line.end() &&
                     std::ranges::count(line, ";") == 1 && !mentions(line, ",");
  return whole && (mentions(line.first(2), "constexpr") || mentions(line.first(2), "const"))
             ? declared_name({line.begin(), value})
             : "";
}

std::string_view macro_changed(std::string_view token) {
  const std::vector<std::string_view> words =
      tokens_of(directive(token, "define").value_or(directive(token, "undef").value_or("")));
  return words.empty() ? "" : words[0];
}

std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  if (!line.starts_with(name)) return std::nullopt;
  return trimmed(line.substr(name.size()));
}

std::optional<Include> include_on(std::string_view line) {
  const std::string_view rest = directive(line, "include").value_or("");
  const bool quoted = rest.starts_with('"');
  const std::size_t end = rest.find(quoted ? '"' : '>', 1);
  if ((!quoted && !rest.starts_with('<')) || end == std::string_view::npos) return std::nullopt;
  return Include{rest.substr(1, end - 1), quoted};
}

std::string line_marker(std::size_t line, const Path& path) {
  std::string name = one_line(path.filename().string());
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

std::size_t number_after(std::string_view line, std::size_t previous) {
  const std::string_view given = directive(line, "line").value_or("");
  std::size_t next = previous + 2;
  std::from_chars(given.data(), given.data() + given.size(), next);
  return next - 1;
}

/// g++ says nothing of an #include that __has_include has already failed to find.
std::string report_if_missing(std::string_view header, std::size_t line, const Path& path) {
  return fmt::format(
      "#if !__has_include(<{0}>)\n"
      "#if defined(__clang__) || defined(__CUDACC_RTC__)\n{1}#include <{0}>\n"
      "#else\n{1}#error {0}: No such file or directory\n#endif\n#endif\n",
      header, line_marker(line, path));
}

std::string shielded(std::string_view include_line, std::span<const std::string> macros) {
  std::string text;
  for (const std::string& macro : macros)
    text += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
  text.append(include_line).push_back('\n');
  for (const std::string& macro : macros) text += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  return text;
}

std::vector<bool> lines_in_comments(std::span<const std::string_view> lines) {
  std::vector<bool> inside{false};
  std::string end;
  for (const std::string_view line : lines) {
    end = still_open_after(line, std::move(end));
    inside.push_back(!end.empty());
  }
  return inside;
}

void add_own_values(const std::string& content, std::span<const std::string> parameters,
                    OwnValues& values) {
  const auto add = [&](std::string_view name, Tokens value) {
    if (value.size() > 2 && value.front() == "(" && value.back() == ")")
      value = value.subspan(1, value.size() - 2);
    if (!value.empty() && std::ranges::count(parameters, name) > 0)
      values[std::string(name)].emplace(value.front().begin(), value.back().end());
  };
  for (const std::string_view token : tokens_of(content)) {
    const std::vector<std::string_view> words = tokens_of(directive(token, "define").value_or(""));
    if (!words.empty()) add(words[0], Tokens(words).subspan(1));
  }
  const std::vector<std::string_view> lines = split(content, '\n');
  const std::vector<bool> in_comment = lines_in_comments(lines);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (in_comment[i] || lines[i].find("const") == std::string_view::npos) continue;
    const std::vector<std::string_view> words = tokens_of(lines[i]);
    const std::string_view name = constant_defined(words);
    if (name.empty()) continue;
    const auto opener = std::ranges::find(words, name) + 1;
    if (words.end() - opener > 2) add(name, {opener + 1, words.end() - (*opener == "{" ? 2 : 1)});
  }
}

std::string without_own_values(const std::string& content, const Path& path,
                               const SourceOptions& options) {
  const std::vector<std::string>& parameters = options.parameters;
  const auto is_parameter = [&](std::string_view name) {
    return std::ranges::count(parameters, name) > 0;
  };
  if (std::ranges::none_of(parameters, [&](const std::string& name) {
        return content.find(name) != std::string::npos;
      }))
    return content;
  const std::string rest = without_own_macros(content, parameters);
  const std::vector<std::string_view> lines = split(rest, '\n');
  const std::vector<bool> in_comment = lines_in_comments(lines);
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool is_code = !in_comment[i] && !in_comment[i + 1];
    const std::vector<std::string_view> pragma =
        tokens_of(directive(lines[i], "pragma").value_or(""));
    const std::string constant(is_code ? constant_defined(tokens_of(lines[i])) : "");
    if (is_code && pragma.size() == 2 && pragma[0] == "unroll" && is_parameter(pragma[1])) {
      // Other tuners take 0 for the compiler's own choice, and clang refuses it.
      text += fmt::format("#if !defined({0}) || {0} != 0\n{1}\n#endif\n{2}", pragma[1], lines[i],
                          trimmed(line_marker(i + 2, path)));
    } else if (!is_parameter(constant)) {
      text += lines[i];
    } else if (std::ranges::count(options.template_arguments, constant) > 0) {
      // Where such a parameter is no macro, the source's own launches still need the constant.
      text += fmt::format("#ifndef {}\n{}{}\n#endif\n{}", constant, line_marker(i + 1, path),
                          lines[i], trimmed(line_marker(i + 2, path)));
    }
    if (i + 1 < lines.size()) text += '\n';
  }
  return text;
}

}  // namespace hiptune
