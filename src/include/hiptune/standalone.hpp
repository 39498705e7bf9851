// Tuned kernels for programs that do not link hiptune. docs/launcher.md has examples.
#pragma once

#include "hiptune/database.hpp"
#include "hiptune/session.hpp"

namespace HIPTUNE_EXPORT hiptune {

struct AppliedWinner {
  /// The kernel's source, with the winner's values in it.
  std::string source;
  /// These lines give the launches and the compiler's options.
  std::vector<std::string> instructions;
};

/// Checks the winner again if the problem has changed since. Throws InputError where the results
/// have no winner, are of another problem or source, or their winner no longer holds.
HIPTUNE_EXPORT AppliedWinner apply_winner(const Problem& problem, const Results& results,
                                          const SessionOptions& session = {});

struct HeaderWithCode {
  std::string text;
  /// Names each record that was left out, with the reason.
  std::vector<std::string> warnings;
};

/// Does what Database::header_text() does, and adds the compiled code and the launch formulas of
/// these problems' records. Given an architecture, it leaves out their records of any other.
HIPTUNE_EXPORT HeaderWithCode header_with_code(const Database& database,
                                               const std::vector<Problem>& problems,
                                               const std::string& architecture = {},
                                               const SessionOptions& options = {});

}  // namespace hiptune
