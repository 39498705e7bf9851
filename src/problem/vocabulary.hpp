// The names that a problem has introduced, and the check that its expressions use only those.
#pragma once

#include "expression/definitions.hpp"

namespace hiptune {

/// The name under which an expression sees an element's index.
inline constexpr const char* kIndexName = "i";

// The names under which expressions see an array's layout.
inline std::string extent_name(const std::string& array, int axis) {
  return array + ".shape[" + std::to_string(axis) + ']';
}
inline std::string stride_name(const std::string& array, int axis) {
  return array + ".stride(" + std::to_string(axis) + ')';
}

/// Throws an InputError that says "where: cause".
[[noreturn]] void fail_at(std::string_view where, std::string_view cause);
void require_identifier(std::string_view name, std::string_view where);

/// Each method throws an InputError that starts with `where`, or with the expression's own place.
class Vocabulary {
 public:
  /// See Leniency. The names of a problem with arrays may hide the built-in ones too.
  explicit Vocabulary(bool parameters_anywhere, bool has_arrays = false);

  /// A fixed name means the same for all configurations, and a varying one does not.
  void add_fixed(const std::string& name, const std::string& where);
  void add_varying(const std::string& name, const std::string& where);
  void define(const std::string& name, const Expression& meaning, const std::string& where);

  // Resolving checks an expression's names, writes out its definitions, and gives it its place.
  void resolve_varying(Expression& expression, const std::string& where) const;
  void resolve_fixed(Expression& expression, const std::string& where) const;
  /// Resolves a fixed expression that may also read an element's index.
  void resolve_element(Expression& expression, const std::string& where) const;

 private:
  void claim(const std::string& name, const std::string& where);

  bool parameters_anywhere_;
  /// The built-in names that the problem may still take for its own.
  std::vector<std::string> hideable_;
  Definitions definitions_;
  std::vector<std::string> fixed_;
  std::vector<std::string> varying_;
  std::vector<std::string> defined_;
};

}  // namespace hiptune
