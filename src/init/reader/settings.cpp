#include "init/reader/settings.hpp"

#include <algorithm>
#include <regex>

namespace hiptune::reader {
namespace {

/// Returns the number in a definition such as `N 4`, `N (4)` or `constexpr int N = 4`.
std::optional<std::int64_t> literal_in(CXCursor definition, const TranslationUnit& unit) {
  static const std::regex kLiteral(R"((\w+\s+|[^=]*=\s*)\(?\s*(0|[1-9][0-9]{0,8})\s*\)?)");
  constexpr std::size_t kLongest = 200;
  const CXSourceRange extent = clang_getCursorExtent(definition);
  const Place start = place_of(clang_getRangeStart(extent));
  const std::string_view file = text_of(unit.get(), start.file);
  const std::size_t length = place_of(clang_getRangeEnd(extent)).offset - start.offset;
  if (start.offset >= file.size() || length > kLongest) return std::nullopt;
  const std::string text(file.substr(start.offset, length));
  std::smatch match;
  if (!std::regex_match(text, match, kLiteral)) return std::nullopt;
  return std::stoll(match[2]);
}

/// A macro with several definitions follows the target or an option, and one value would pin it.
bool is_defined_twice(const std::string& name, std::string_view file) {
  const std::regex definition(R"(define[ \t]+)" + name + R"(\b)");
  return std::distance(std::cregex_iterator(file.begin(), file.end(), definition), {}) > 1;
}

/// A single letter is a problem's size, and the width of a warp is the hardware's.
bool is_no_choice(const std::string& name) {
  static const std::regex kNoChoice(".|.*(warp|wave)_?size", std::regex::icase);
  return std::regex_match(name, kNoChoice);
}

void add_once(std::vector<Setting>& settings, Setting setting) {
  if (std::ranges::count(settings, setting.name, &Setting::name) == 0)
    settings.push_back(std::move(setting));
}

}  // namespace

std::vector<Setting> settings_of(CXCursor kernel, const KernelCode& code,
                                 const TranslationUnit& unit) {
  std::vector<CXCursor> definitions;
  for (const CXCursor child : children_of(unit.root())) {
    if (child.kind == CXCursor_MacroExpansion && code.contains(place_of(child)))
      definitions.push_back(clang_getCursorReferenced(child));
  }
  for (const CXCursor variable : code.globals) {
    const CXType type = clang_getCanonicalType(clang_getCursorType(variable));
    const CXCursorKind scope = clang_getCursorSemanticParent(variable).kind;
    if (clang_isConstQualifiedType(type) != 0 && type.kind > CXType_Bool &&
        type.kind < CXType_Int128 && !has_child(variable, CXCursor_CUDAConstantAttr) &&
        (scope == CXCursor_TranslationUnit || scope == CXCursor_Namespace))
      definitions.push_back(variable);
  }
  std::vector<Setting> settings;
  CursorSet seen;
  for (const CXCursor definition : definitions) {
    const Place place = place_of(definition);
    if (!seen.insert(definition).second ||
        (!place.is_in(unit.main_file()) && !place.is_in(place_of(kernel).file)))
      continue;
    const std::string name = spelling_of(definition);
    const std::optional<std::int64_t> value = literal_in(definition, unit);
    if (value && !is_no_choice(name) && !is_defined_twice(name, text_of(unit.get(), place.file)))
      add_once(settings, {.name = name, .value = *value});
  }
  return settings;
}

std::vector<Setting> undefined_settings(const KernelCode& code, const TranslationUnit& unit) {
  static const std::regex kUndeclared(
      "use of undeclared identifier '((?!HIP|CUDA|CU_)[A-Z][A-Z0-9_]+|(block|tile)_size\\w*)'");
  std::vector<Setting> settings;
  for (const CompilerError& error : unit.errors()) {
    // A header that is missing may be what defines the name.
    if (error.is_missing_header()) return {};
    std::smatch match;
    if (code.contains(error.place) && std::regex_match(error.message, match, kUndeclared))
      add_once(settings, {.name = match[1], .value = usual_value(match[1]), .is_own = false});
  }
  return settings;
}

std::int64_t usual_value(const std::string& name) {
  const auto pattern = [](const char* text) { return std::regex(text, std::regex::icase); };
  // BM, WM and TM are how matrix products name the tiles of a block, a warp and a thread.
  static const std::vector<std::pair<std::regex, std::int64_t>> kUsual{
      {pattern(".*(warp|wave)_?size"), 32},
      {pattern(".*per_?thread.*"), 4},
      {pattern("T[MN]"), 8},
      {pattern(".*threads|.*threads_?per_?block|k?block_?(size|dim)?"), 128},
      {pattern("B[MN]|(block|tile)_?[MN]"), 128},
      {pattern("W[MN]|warp_?[MN]"), 64},
      {pattern("[BW]K|.*(block|tile).*"), 16}};
  for (const auto& [usual, value] : kUsual) {
    if (std::regex_match(name, usual)) return value;
  }
  return 1;
}

}  // namespace hiptune::reader
