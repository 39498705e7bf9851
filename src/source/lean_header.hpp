// Cuts a large header down to what one source needs of it.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "source/tokens.hpp"

namespace hiptune {

/// An excerpt keeps every declaration of each name that the source can reach, so overloads resolve
/// as they do with the whole header. Where it misjudges a declaration, the source fails to compile.
class LeanHeader {
 public:
  /// The text must outlive this object.
  explicit LeanHeader(std::string_view header);

  struct Excerpt {
    std::string text;
    /// All the words that the source can reach. They point into it and into the header.
    std::unordered_set<std::string_view> names;
  };

  Excerpt needed_by(std::string_view source) const;

 private:
  /// A declaration, a preprocessor line, or a brace of a namespace.
  struct Part {
    Tokens tokens;
    bool is_always_kept = false;
  };

  void add_directive(Tokens directive);
  void add_declaration(Tokens declaration);

  std::vector<std::string_view> tokens_;
  std::vector<Part> parts_;
  /// Gives the parts that declare or define a name.
  std::unordered_multimap<std::string_view, std::size_t> declared_;
  /// These parts are needed whatever the source is.
  std::vector<std::size_t> roots_;
  std::vector<std::string_view> classes_;
};

}  // namespace hiptune
