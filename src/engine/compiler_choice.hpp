// Decides once for a run how its source is compiled, by trying the ways in turn.
#pragma once

#include <functional>

#include "problem/code.hpp"
#include "workers/compile_pool.hpp"

namespace hiptune {

struct CompilerChoice {
  CodeStyle style;
  /// Names the compiler, its version and its options.
  std::string identity;
  std::string reason;
  /// Tells the user of a choice that is not the usual one.
  std::string note;
};

using RequestMaker = std::function<CompileRequest(const CodeStyle&)>;

class CompilerChooser {
 public:
  CompilerChooser(CompilePool& pool, CodeStyles styles, CompilePool::Purpose purpose)
      : pool_(pool), styles_(std::move(styles)), purpose_(purpose) {}

  /// Starts the first try, so that several choices can be under way together. The samples are
  /// asked for only where there is something to find out. The pool keeps each try for the search.
  void start(const std::function<std::vector<RequestMaker>()>& make_samples);
  /// Returns the first style in which a sample compiles, or else the likeliest one. Throws Error
  /// where only an offline compiler will do, and there is none. An offline compile can take a
  /// minute, so the `companion` starts its own beside the first.
  CompilerChoice finish(CompilerChooser* companion = nullptr);

 private:
  CompilerChoice choice_of(const CodeStyle& style) const;
  CompilerChoice choice_where_all_failed() const;
  void start_offline();

  CompilePool& pool_;
  CodeStyles styles_;
  CompilePool::Purpose purpose_;
  std::vector<RequestMaker> samples_;
  std::string offline_identity_;
  /// The first errors of the two compilers.
  std::string runtime_error_;
  std::string offline_error_;
};

}  // namespace hiptune
