// One reading of a source by clang, which goes on past any error.
#pragma once

#include <memory>

#include "init/kernel_facts.hpp"
#include "init/reader/cursors.hpp"

namespace hiptune::reader {

struct CompilerError {
  Place place;
  std::string message;
  /// The places of its notes, which say what asked for a template's instantiation.
  std::vector<Place> causes;
  bool is_in_system_header = false;

  std::string text() const { return place.text() + ": " + message; }
  /// The prelude stands in for a vendor's missing header, and what a system header misses is a
  /// matter between it and this clang. Neither is the user's to mend.
  bool is_missing_header() const {
    return !is_in_system_header && message.ends_with("file not found") &&
           !message.starts_with("'hip/") && !message.starts_with("'cuda_");
  }
};

/// What a later reading adds, once an earlier one has shown that it is needed.
struct Additions {
  bool cpp20 = false;
  /// Macros that the source uses and leaves to a tuner to define.
  std::vector<Setting> macros;
  /// Each of these instantiations of a template is asked for on a line of its own after the source.
  std::vector<std::string> probes;
};

class TranslationUnit {
 public:
  /// Throws InputError where the source cannot be read at all.
  TranslationUnit(const ReadRequest& request, const Additions& additions);

  CXTranslationUnit get() const { return unit_.get(); }
  CXCursor root() const { return clang_getTranslationUnitCursor(get()); }
  CXFile main_file() const { return main_file_; }
  const std::vector<CompilerError>& errors() const { return errors_; }
  /// Returns the text of the source and of each header that is not the system's.
  std::vector<std::string_view> own_texts() const;
  /// Returns the index of the probe that stands at this place.
  std::optional<std::size_t> probe_at(const Place& place) const;

 private:
  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
  CXFile main_file_ = nullptr;
  std::size_t first_probe_line_ = 0;
  std::vector<CompilerError> errors_;
};

}  // namespace hiptune::reader
