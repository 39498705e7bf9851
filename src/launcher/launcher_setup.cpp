#include "launcher/launcher_setup.hpp"

#include "engine/metrics.hpp"
#include "engine/option_checks.hpp"
#include "engine/run_evidence.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

LauncherOptions checked(LauncherOptions options, const ProblemDefinition& problem) {
  options.tuning = with_objectives_of(problem, std::move(options.tuning));
  check_options(options.tuning);
  check_objectives(options.tuning);
  check_options(options.session);
  if (options.tuning.output || options.session.job != nullptr)
    throw InputError("a launcher takes neither an output file nor an MPI job");
  // The application may change its folder later.
  for (std::optional<Path>* path : {&options.database, &options.session.cache_folder}) {
    if (*path) *path = std::filesystem::absolute(**path);
  }
  return options;
}

ValidatedProblem problem_for(ProblemDefinition given, const LauncherOptions& options) {
  if (options.reference) {
    // A function on copies of a call's buffers serves no other size. Each snapshot fills it in.
    given.reference.reset();
    given.also_check.clear();
    given.any_size = false;
    given.host.callback.emplace();
  }
  ValidatedProblem problem = validate(given);
  problem.call.emplace();
  // Such a problem's winners serve it whichever objective tune() was given.
  if (problem.has_arrays())
    problem.definition_hash =
        content_hash(problem.definition_hash + options.tuning.objective.text());
  return problem;
}

}  // namespace

LauncherSetup::LauncherSetup(const Problem& given_problem, LauncherOptions given_options)
    : given(given_problem.definition()),
      options(checked(std::move(given_options), given)),
      problem(problem_for(given, options)),
      precision(choose_precision(problem, options.tuning.precision)),
      key(key_of(problem, options)),
      signature(problem, options, key),
      classifier(problem, precision, key),
      evidence(evidence_of(problem)),
      adapted_source_hash(problem.adapted_source_hash()),
      capture(problem.host.compiler ? std::nullopt : Capture::from_environment()) {}

std::optional<Path> LauncherSetup::cache_file(std::string_view kind) const {
  if (!options.session.cache_folder) return std::nullopt;
  // An external kernel's constants make many problems, which learn from each other's records.
  return *options.session.cache_folder / "winners" /
         fmt::format("{:.64}-{:.16}{}", problem.name,
                     problem.host.compiler ? problem.source_hash() : problem.definition_hash, kind);
}

}  // namespace hiptune
