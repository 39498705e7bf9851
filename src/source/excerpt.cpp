#include "source/excerpt.hpp"

#include <fmt/format.h>

#include <regex>

#include "source/directives.hpp"
#include "source/lean_header.hpp"
#include "source/system_headers.hpp"

namespace hiptune {
namespace {

std::string include_if_present(std::string_view header) {
  return fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
}

/// CUB's main header has host code, so each class gets its own, such as cub/block/block_scan.cuh.
std::set<std::string> headers_of_cub(const LeanHeader::Excerpt& excerpt) {
  static const std::regex kClass("(Block|Warp)([A-Z][a-z]+)+");
  static const std::regex kNextWord("([a-z])([A-Z])");
  std::set<std::string> headers;
  for (const std::string_view name : excerpt.names) {
    if (!std::regex_match(name.begin(), name.end(), kClass)) continue;
    const std::string file = lower_case(std::regex_replace(std::string(name), kNextWord, "$1_$2"));
    headers.insert(fmt::format("cub/{}/{}.cuh", file.substr(0, file.find('_')), file));
  }
  return headers;
}

std::string library_includes_for(std::string_view header, const LeanHeader::Excerpt& excerpt) {
  const std::string_view library = header.substr(0, header.find('/'));
  if ((library == "cub" || library == "thrust") && !excerpt.names.contains(library)) return "";
  if (header != "cub/cub.cuh") return include_if_present(header);
  std::string text;
  for (const std::string& part : headers_of_cub(excerpt)) text += include_if_present(part);
  return text;
}

}  // namespace

void cut_to_excerpt(Source& source, std::string_view roots) {
  const std::string whole = source.runtime.library_includes + source.runtime.text;
  const LeanHeader::Excerpt excerpt = LeanHeader(whole).needed_by(roots);
  // The host's C library declares these.
  source.runtime = {.text = "typedef unsigned long ulong;\ntypedef unsigned short ushort;\n"};
  for (const std::string_view line : split(excerpt.text, '\n')) {
    const std::optional<Include> include =
        directive(line, "include") ? include_on(line) : std::nullopt;
    if (!include || include->quoted) {
      source.runtime.text.append(line).push_back('\n');
    } else if (is_library_header(include->name)) {
      source.runtime.library_includes += library_includes_for(include->name, excerpt);
    } else {
      source.runtime.text += include_if_present(include->name);
    }
  }
}

}  // namespace hiptune
