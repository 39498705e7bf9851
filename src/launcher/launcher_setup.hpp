// All that a launcher knows from the start, and that never changes.
#pragma once

#include "launcher/call_class.hpp"
#include "launcher/call_signature.hpp"
#include "launcher/capture.hpp"
#include "launcher/warm_sessions.hpp"

namespace hiptune {

struct LauncherSetup {
  /// Throws InputError for a fault in the problem or the options.
  LauncherSetup(const Problem& given, LauncherOptions options);
  LauncherSetup(const LauncherSetup&) = delete;
  LauncherSetup& operator=(const LauncherSetup&) = delete;
  ~LauncherSetup() = default;

  /// Returns the file of this kind for the problem in the cache, if there is a cache.
  std::optional<Path> cache_file(std::string_view kind) const;

  ProblemDefinition given;
  LauncherOptions options;
  ValidatedProblem problem;
  Precision precision;
  std::vector<Expression> key;
  CallSignature signature;
  CallClassifier classifier;
  /// What follows from the problem alone.
  Evidence evidence;
  std::string adapted_source_hash;
  std::optional<Capture> capture;
  std::shared_ptr<WarmSessions> sessions = WarmSessions::of_process();
};

}  // namespace hiptune
