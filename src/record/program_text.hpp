// The user's own sources as tokens, with what it takes to tell where a name is defined and used.
// Nothing is preprocessed, so all branches of an #if count.
#pragma once

#include <deque>
#include <set>

#include "hiptune/problem_definition.hpp"
#include "problem/compile_commands.hpp"
#include "source/tokens.hpp"

namespace hiptune::record {

/// Returns the text from the first token to the last.
inline std::string_view span_of(Tokens tokens) {
  return tokens.empty() ? std::string_view()
                        : std::string_view(tokens.front().begin(), tokens.back().end());
}
inline bool lies_in(std::string_view part, std::string_view whole) {
  return std::less_equal<>()(whole.data(), part.data()) &&
         std::less<>()(part.data(), whole.data() + whole.size());
}
/// Splits at the commas in no bracket. A '<' is taken for an operator.
std::vector<Tokens> arguments_in(Tokens tokens);

/// One occurrence of a name.
struct Mention {
  Tokens all;
  std::size_t at = 0;

  /// Returns a token before or after it, or an empty one past the ends.
  std::string_view operator[](std::ptrdiff_t step) const {
    return at + step < all.size() ? all[at + step] : "";
  }
};

/// A macro, or a variable with an initial value.
struct NameDefinition {
  std::string_view name;
  /// For a dim3, the arguments of its constructor.
  Tokens value;
  /// Empty for a macro, and outside of functions.
  std::string_view scope = {};
  bool is_dim3 = false;
  bool takes_arguments = false;
};

struct SourceFunction {
  std::string_view name;
  Tokens tokens;
  Tokens body;
  bool is_kernel = false;
};

class ProgramText {
 public:
  /// Only the files within `folder` may be edited.
  explicit ProgramText(const Path& folder)
      : folder_(std::filesystem::weakly_canonical(std::filesystem::absolute(folder))) {}
  ProgramText(const ProgramText&) = delete;
  ProgramText& operator=(const ProgramText&) = delete;

  /// Reads a source, and the headers of the user's that it includes.
  void add_unit(const Path& source, const BuildFlags& flags);

  const std::vector<SourceFunction>& functions() const { return functions_; }
  const std::vector<NameDefinition>& definitions() const { return definitions_; }
  /// The qualified names of the __constant__ and __device__ variables.
  const std::set<std::string>& variables() const { return variables_; }
  /// Returns the macros that get a value under an #ifndef of their own, and that no flag sets.
  std::vector<std::string_view> default_macros() const;
  /// Returns the sources whose compile reads this part.
  const std::vector<Path>& units_with(std::string_view part) const { return file_with(part).units; }
  /// Leaves out members of that name.
  std::vector<Mention> mentions_of(std::string_view name) const;
  /// Returns null unless the word has one definition, which nothing later changes.
  const NameDefinition* definition_of(std::string_view word) const;
  /// Returns the kernel, and then the functions that it calls.
  std::vector<const SourceFunction*> reach_of(const SourceFunction& kernel) const;

  bool may_edit(std::string_view part) const;
  SourceEdit edit(std::string_view part, std::string new_text, const std::string& when) const;
  /// Returns the text between the start of its line and the part.
  std::string_view indent_of(std::string_view part) const;

 private:
  struct File {
    Path path;
    std::string text;
    std::vector<std::string_view> tokens;
    std::vector<Path> units;
  };

  void add_file(const Path& path, const Path& unit, const BuildFlags& flags);
  void index(const File& file);
  void index_directive(std::string_view token);
  void index_variables(Tokens tokens);
  bool is_reassigned(const NameDefinition& definition) const;
  std::string_view text_before(std::string_view part) const;
  const File& file_with(std::string_view part) const;

  Path folder_;
  std::map<Path, File> files_;
  std::deque<std::vector<std::string_view>> directives_;
  std::multimap<std::string_view, Mention> mentions_;
  std::vector<SourceFunction> functions_;
  std::vector<NameDefinition> definitions_;
  std::set<std::string> variables_;
  /// A flag's macro overrides any in the files.
  std::set<std::string, std::less<>> macros_of_flags_;
};

}  // namespace hiptune::record
