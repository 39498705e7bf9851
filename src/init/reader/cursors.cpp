#include "init/reader/cursors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cmath>
#include <filesystem>

namespace hiptune::reader {

std::string Place::text() const {
  const std::filesystem::path path = take(clang_getFileName(file));
  return fmt::format("{}:{}", path.filename().string(), line);
}

Place place_of(CXSourceLocation location) {
  Place place;
  clang_getFileLocation(location, &place.file, &place.line, nullptr, &place.offset);
  return place;
}

Place place_of(CXCursor cursor) { return place_of(clang_getCursorLocation(cursor)); }

bool contains(CXCursor outer, const Place& place) {
  const CXSourceRange extent = clang_getCursorExtent(outer);
  const Place start = place_of(clang_getRangeStart(extent));
  return place.is_in(start.file) && place.offset >= start.offset &&
         place.offset <= place_of(clang_getRangeEnd(extent)).offset;
}

bool is_in_system_header(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

std::string_view text_of(CXTranslationUnit unit, CXFile file) {
  std::size_t size = 0;
  const char* text = file == nullptr ? nullptr : clang_getFileContents(unit, file, &size);
  return text == nullptr ? std::string_view() : std::string_view(text, size);
}

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters == nullptr ? "" : characters;
  clang_disposeString(text);
  return copy;
}

std::string spelling_of(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

std::string qualified_name(CXCursor declaration) {
  std::string name = spelling_of(declaration);
  for (CXCursor scope = clang_getCursorSemanticParent(declaration);
       clang_isDeclaration(scope.kind) != 0; scope = clang_getCursorSemanticParent(scope)) {
    if (scope.kind == CXCursor_Namespace && clang_Cursor_isAnonymous(scope) == 0)
      name.insert(0, spelling_of(scope) + "::");
  }
  return name;
}

std::string spelling_of(CXType type) {
  return boost::erase_all_copy(take(clang_getTypeSpelling(type)), "(anonymous namespace)::");
}

std::string printed(CXCursor declaration, Printing printing) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput,
                                   printing == Printing::signature ? 1 : 0);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_PolishForDeclaration, 1);
  const std::string text = take(clang_getCursorPrettyPrinted(declaration, policy));
  clang_PrintingPolicy_dispose(policy);
  return boost::erase_all_copy(text, "(anonymous namespace)::");
}

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

bool has_child(CXCursor cursor, CXCursorKind kind) {
  return std::ranges::count(children_of(cursor), kind, &CXCursor::kind) > 0;
}

void walk(CXCursor root, const std::function<void(CXCursor, CXCursor)>& visit) {
  auto visitor = std::cref(visit);
  clang_visitChildren(
      root,
      [](CXCursor child, CXCursor parent, CXClientData data) {
        (*static_cast<decltype(visitor)*>(data))(child, parent);
        return CXChildVisit_Recurse;
      },
      &visitor);
}

std::vector<CXCursor> arguments_of(CXCursor call_or_function) {
  std::vector<CXCursor> arguments(std::max(clang_Cursor_getNumArguments(call_or_function), 0));
  for (unsigned i = 0; i < arguments.size(); ++i)
    arguments[i] = clang_Cursor_getArgument(call_or_function, i);
  return arguments;
}

CXCursor target_of(CXCursor reference) {
  return clang_getCanonicalCursor(clang_getCursorReferenced(reference));
}

bool is_function(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
         cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_ConversionFunction;
}

std::optional<CXCursor> last_expression_in(CXCursor cursor) {
  std::optional<CXCursor> last;
  for (const CXCursor child : children_of(cursor)) {
    if (clang_isExpression(child.kind) != 0) last = child;
  }
  return last;
}

CXCursor bare(CXCursor expression) {
  switch (expression.kind) {
    case CXCursor_UnexposedExpr:
      // With several children it is no conversion but, for example, code with an error.
      if (children_of(expression).size() != 1) return expression;
      break;
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
      break;
    default:
      return expression;
  }
  const std::optional<CXCursor> inner = last_expression_in(expression);
  return inner ? bare(*inner) : expression;
}

std::string constant_text(CXCursor expression) {
  CXEvalResult result = clang_Cursor_Evaluate(expression);
  if (result == nullptr) return {};
  std::string text;
  if (clang_EvalResult_getKind(result) == CXEval_Int) {
    const long long number = clang_EvalResult_getAsLongLong(result);
    // Expressions have no room for the upper half of the unsigned 64-bit numbers.
    if (number >= 0 || clang_EvalResult_isUnsignedInt(result) == 0) text = std::to_string(number);
  } else if (clang_EvalResult_getKind(result) == CXEval_Float) {
    const double number = clang_EvalResult_getAsDouble(result);
    const auto narrow = static_cast<float>(number);
    if (std::isfinite(number))
      text = narrow == number ? fmt::format("{}", narrow) : fmt::format("{}", number);
  }
  clang_EvalResult_dispose(result);
  return text;
}

}  // namespace hiptune::reader
