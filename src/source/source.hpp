// A kernel file in the two forms that compilers get.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hiptune/results.hpp"
#include "support/files.hpp"

namespace hiptune {

enum class Storage { disk, embedded };

using OwnValues = std::map<std::string, std::set<std::string>, std::less<>>;

struct SourceText {
  /// The vendors' headers with which the file begins. They go before all that is ours, so
  /// that no macro of ours reaches them, and so that they can be precompiled.
  std::string library_includes;
  std::string text;
  /// Comes before those, since they lack their places in the file: #line forbids precompiling.
  std::string missing_header_checks = {};
};

struct Source {
  /// A run-time compiler gets this form. The user's headers are spliced in, and host code is blank.
  SourceText runtime;
  /// The stand-ins for the source's system headers. They go before the parameters' macros.
  std::string stand_ins;
  /// Set if the run-time form still includes a library, or a header that only a compiler can find.
  bool includes_libraries = false;
  bool includes_unknown_headers = false;
  /// Says why there is no run-time form, if there is none.
  std::string runtime_fault;

  /// hipcc and nvcc get this form, which lacks only the file's own values of the parameters.
  SourceText offline;
  /// These absolute folders are where a compiler looks for what is still included.
  std::vector<std::string> include_paths;

  /// The parameters that the source declares as a template's. A macro of such a name would break
  /// it.
  std::vector<std::string> template_parameters;

  /// The parameters whose values no device code in the user's files can depend on.
  std::vector<std::string> unread_parameters;

  /// Covers the user's files as they were written, in the order in which they were spliced.
  std::string hash;
  /// The texts that those files give each parameter themselves.
  OwnValues own_values;

  /// Set for a source that was written for hipcc or nvcc. It gets the stand-in headers and the
  /// compile-time proofs, and may need the offline compiler.
  bool is_adapted = false;

  const SourceText& form_for(CompilerKind compiler) const {
    return compiler == CompilerKind::offline ? offline : runtime;
  }
  /// Returns the form that has the most of the user's headers in it.
  const std::string& whole_text() const {
    return runtime_fault.empty() ? runtime.text : offline.text;
  }
};

struct SourceOptions {
  std::vector<Path> include_paths;
  /// The source's own definitions of these give way to the tuner's.
  std::vector<std::string> parameters;
  /// The parameters that the kernels get as template arguments.
  std::vector<std::string> template_arguments = {};
  /// Only a compiler looks in these folders, so their headers are never spliced in.
  std::vector<Path> system_include_paths = {};
  /// These headers are included before the source.
  std::vector<Path> forced_includes = {};
  /// Texts that take the place of files, by their canonical paths.
  std::map<Path, std::string> edited_files = {};
  /// If this names kernels and variables, the run-time form has only what they can reach.
  std::string excerpt_roots = {};
};

/// docs/kernels.md describes what happens to a user's file. `text` takes the place of its content.
Source load_source(const Path& path, Storage storage, const SourceOptions& options = {},
                   const std::optional<std::string>& text = std::nullopt);

/// Returns an embedded file as one text, with its includes spliced in.
inline std::string embedded_source(const Path& path) {
  return load_source(path, Storage::embedded).runtime.text;
}

}  // namespace hiptune
