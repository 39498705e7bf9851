// libclang's C interface in C++'s terms. It uses nothing that is newer than libclang 14.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace hiptune::reader {

struct CursorHash {
  std::size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
};
struct SameCursor {
  bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
};
using CursorSet = std::unordered_set<CXCursor, CursorHash, SameCursor>;
template <class T>
using CursorMap = std::unordered_map<CXCursor, T, CursorHash, SameCursor>;

struct Place {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;

  bool is_in(CXFile other) const { return clang_File_isEqual(file, other) != 0; }
  /// Returns text such as "scale.hip:12".
  std::string text() const;
};

/// For code from a macro this is where the macro is used, or where its argument is written.
Place place_of(CXSourceLocation location);
Place place_of(CXCursor cursor);
bool contains(CXCursor outer, const Place& place);
bool is_in_system_header(CXCursor cursor);
std::string_view text_of(CXTranslationUnit unit, CXFile file);

/// Copies the text and releases it.
std::string take(CXString text);
std::string spelling_of(CXCursor cursor);
/// Leaves out anonymous namespaces, since code cannot name them.
std::string qualified_name(CXCursor declaration);
std::string spelling_of(CXType type);

enum class Printing { signature, with_body };
std::string printed(CXCursor declaration, Printing printing);

std::vector<CXCursor> children_of(CXCursor cursor);
bool has_child(CXCursor cursor, CXCursorKind kind);
/// Visits all that lies below `root`, and gives each cursor's parent too.
void walk(CXCursor root, const std::function<void(CXCursor, CXCursor)>& visit);
std::vector<CXCursor> arguments_of(CXCursor call_or_function);
/// Returns the declaration that stands for all those of what `reference` names.
CXCursor target_of(CXCursor reference);
bool is_function(CXCursor cursor);

/// Returns the last child that is an expression, which for a variable is its initialiser.
std::optional<CXCursor> last_expression_in(CXCursor cursor);
/// Looks through parentheses, casts and conversions.
CXCursor bare(CXCursor expression);
/// Returns the value of a constant expression as a problem file would write it, or nothing.
std::string constant_text(CXCursor expression);

}  // namespace hiptune::reader
