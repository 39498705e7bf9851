#include "source/directives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "source/tokens.hpp"
#include "support/text.hpp"

namespace hiptune {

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

}  // namespace hiptune
