#include "init/reader/survey.hpp"

#include <algorithm>
#include <deque>

namespace hiptune::reader {
namespace {

bool is_kernel(CXCursor function) { return has_child(function, CXCursor_CUDAGlobalAttr); }

bool has_body(CXCursor function) { return has_child(function, CXCursor_CompoundStmt); }

/// Returns the template of an instantiation, and any other function itself.
CXCursor origin_of(CXCursor function) {
  const CXCursor pattern = clang_getSpecializedCursorTemplate(function);
  return clang_getCanonicalCursor(clang_Cursor_isNull(pattern) != 0 ? function : pattern);
}

bool is_dim3(CXCursor expression) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(expression));
  return spelling_of(clang_getTypeDeclaration(type)) == "dim3";
}

class Surveyor {
 public:
  Survey run(const TranslationUnit& unit) {
    collect(unit.root());
    while (!pending_.empty()) {
      const CXCursor next = pending_.front();
      pending_.pop_front();
      walk(next, [this](CXCursor cursor, CXCursor parent) { look_at(cursor, parent); });
    }
    std::ranges::stable_partition(
        found_.kernels, [&](CXCursor kernel) { return place_of(kernel).is_in(unit.main_file()); });
    return std::move(found_);
  }

 private:
  void collect(CXCursor scope) {
    for (const CXCursor child : children_of(scope)) {
      if (clang_isDeclaration(child.kind) == 0 || is_in_system_header(child)) continue;
      switch (child.kind) {
        case CXCursor_Namespace:
        case CXCursor_LinkageSpec:
        case CXCursor_UnexposedDecl:
        case CXCursor_StructDecl:
        case CXCursor_ClassDecl:
          collect(child);
          break;
        case CXCursor_FunctionTemplate:
          if (is_kernel(child) && has_body(child)) found_.kernels.push_back(child);
          break;
        case CXCursor_VarDecl:
          pending_.push_back(child);
          break;
        default:
          if (is_function(child)) collect_function(child);
      }
    }
  }

  void collect_function(CXCursor function) {
    if (function.kind == CXCursor_FunctionDecl &&
        clang_Cursor_getNumTemplateArguments(function) <= 0)
      found_.overloads[qualified_name(function)].insert(clang_getCanonicalCursor(function));
    if (!is_kernel(function)) {
      follow(function);
    } else if (clang_Cursor_getNumTemplateArguments(function) > 0) {
      found_.uses.push_back({.function = function, .place = place_of(function)});
    } else if (has_body(function)) {
      found_.kernels.push_back(function);
    }
  }

  /// libclang visits a template's instantiations only where a call leads to them.
  void follow(CXCursor function) {
    const CXCursor definition = clang_getCursorDefinition(function);
    if (clang_Cursor_isNull(definition) == 0 && !is_in_system_header(definition) &&
        followed_.insert(definition).second)
      pending_.push_back(definition);
  }

  void look_at(CXCursor cursor, CXCursor parent) {
    if (cursor.kind == CXCursor_CallExpr) return look_at_call(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr) return;
    const CXCursor target = clang_getCursorReferenced(cursor);
    if (!is_function(target)) {
      look_for_change(cursor, parent);
    } else if (is_kernel(target)) {
      found_.uses.push_back({.function = target, .place = place_of(cursor)});
    } else {
      follow(target);
    }
  }

  /// Reading a variable puts a conversion around it, so one that is a direct operand is written,
  /// has its address taken or is bound to a reference.
  void look_for_change(CXCursor reference, CXCursor parent) {
    if (parent.kind != CXCursor_BinaryOperator && parent.kind != CXCursor_CompoundAssignOperator &&
        parent.kind != CXCursor_UnaryOperator && parent.kind != CXCursor_CallExpr)
      return;
    if (clang_isConstQualifiedType(clang_getCursorType(reference)) != 0) return;
    if (reference.kind == CXCursor_MemberRefExpr)
      reference = last_expression_in(reference).value_or(reference);
    found_.changed_variables.insert(target_of(reference));
  }

  void look_at_call(CXCursor call) {
    const std::vector<CXCursor> arguments = arguments_of(call);
    const std::vector<CXCursor> parts = children_of(call);
    if (parts.empty()) return;
    const CXCursor callee = clang_getCursorReferenced(bare(parts[0]));
    if (callee.kind != CXCursor_FunctionDecl) {
      follow(clang_getCursorReferenced(call));
    } else if (parts.size() > 1 && is_kernel(callee)) {
      found_.uses.push_back({.function = callee,
                             .place = place_of(call),
                             .configuration = arguments_of(parts[1]),
                             .arguments = arguments});
    } else if (!note_launch_by_function(call, arguments)) {
      const std::vector<CXCursor> parameters = arguments_of(clang_getCursorDefinition(callee));
      for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
        found_.passed.emplace(parameters[i], arguments[i]);
    }
  }

  /// cudaLaunchKernel, its cooperative kin and most wrappers start with a kernel, grid and block.
  bool note_launch_by_function(CXCursor call, const std::vector<CXCursor>& arguments) {
    if (arguments.size() < 3 || !is_dim3(arguments[1]) || !is_dim3(arguments[2])) return false;
    const CXCursor function = clang_getCursorReferenced(bare(arguments[0]));
    if (function.kind != CXCursor_FunctionDecl || !is_kernel(function)) return false;
    found_.uses.push_back({.function = function,
                           .place = place_of(call),
                           .configuration = {arguments[1], arguments[2]}});
    return true;
  }

  Survey found_;
  std::deque<CXCursor> pending_;
  CursorSet followed_;
};

}  // namespace

std::vector<KernelUse> Survey::uses_of(CXCursor kernel) const {
  std::vector<KernelUse> own;
  for (const KernelUse& use : uses) {
    if (SameCursor()(origin_of(use.function), clang_getCanonicalCursor(kernel))) own.push_back(use);
  }
  std::ranges::stable_partition(own,
                                [](const KernelUse& use) { return !use.configuration.empty(); });
  return own;
}

Survey survey(const TranslationUnit& unit) { return Surveyor().run(unit); }

}  // namespace hiptune::reader
