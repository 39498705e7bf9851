#include "init/reader/kernel_code.hpp"

#include <algorithm>

namespace hiptune::reader {
namespace {

/// Looks through a pointer, as `this` is one.
CXType class_behind(CXCursor expression) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(expression));
  return type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
}

class CodeWalker {
 public:
  KernelCode run(CXCursor kernel) {
    for (const CXCursor child : children_of(kernel)) {
      if (child.kind == CXCursor_AnnotateAttr) note_annotation(spelling_of(child));
    }
    follow(kernel);
    for (std::size_t next = 0; next < code_.functions.size();) {
      const CXCursor function = code_.functions[next++];
      code_.body.text += printed(function, Printing::with_body);
      walk(function, [this](CXCursor cursor, CXCursor parent) { look_at(cursor, parent); });
    }
    return std::move(code_);
  }

 private:
  void note_annotation(const std::string& text) {
    const std::string arguments = text.substr(text.find(' ') + 1);
    if (text.starts_with("launch_bounds ")) code_.body.launch_bounds = arguments;
    if (text.starts_with("cluster ")) code_.body.cluster = arguments;
  }

  void follow(CXCursor function) {
    const CXCursor definition = clang_getCursorDefinition(function);
    if (clang_Cursor_isNull(definition) == 0 && !is_in_system_header(definition) &&
        seen_.insert(definition).second)
      code_.functions.push_back(definition);
  }

  void look_at(CXCursor cursor, CXCursor parent) {
    if (cursor.kind == CXCursor_StaticAssert) code_.body.has_static_assert = true;
    if (cursor.kind == CXCursor_VarDecl) note_variable(cursor);
    if (clang_isExpression(cursor.kind) == 0) return;
    if (parent.kind == CXCursor_UnexposedExpr) note_conversion(cursor, parent);
    const CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_CallExpr && is_function(target)) {
      follow(target);
      if (spelling_of(target) == "sync") note_synchronization(cursor);
    } else if (cursor.kind == CXCursor_DeclRefExpr && target.kind == CXCursor_VarDecl &&
               !is_function(clang_getCursorSemanticParent(target)) &&
               !is_in_system_header(target) && seen_.insert(target).second) {
      code_.globals.push_back(target);
      note_variable(target);
    }
  }

  void note_variable(CXCursor variable) {
    if (!has_child(variable, CXCursor_CUDASharedAttr)) return;
    if (clang_Cursor_getStorageClass(variable) == CX_SC_Extern) {
      code_.body.has_dynamic_shared = true;
    } else {
      code_.body.has_static_shared = true;
    }
  }

  void note_synchronization(CXCursor call) {
    walk(call, [this](CXCursor part, CXCursor) {
      if (spelling_of(clang_getTypeDeclaration(class_behind(part))) == "grid_group")
        code_.body.synchronizes_grid = true;
    });
  }

  void note_conversion(CXCursor from, CXCursor to) {
    const CXType derived = class_behind(from);
    const CXType base = class_behind(to);
    const CXCursor declaration = clang_getTypeDeclaration(derived);
    if (derived.kind == CXType_Record && base.kind == CXType_Record &&
        !SameCursor()(declaration, clang_getTypeDeclaration(base)))
      code_.bases.emplace(declaration, base);
  }

  KernelCode code_;
  CursorSet seen_;
};

}  // namespace

bool KernelCode::contains(const Place& place) const {
  return std::ranges::any_of(functions,
                             [&](CXCursor function) { return reader::contains(function, place); });
}

KernelCode code_of(CXCursor kernel) { return CodeWalker().run(kernel); }

}  // namespace hiptune::reader
