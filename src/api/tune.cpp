#include "engine/tune.hpp"

#include "api/access.hpp"
#include "cli/commands.hpp"
#include "cli/conclusion.hpp"
#include "cli/request.hpp"

namespace hiptune {
Tuned tune(const Problem& problem, const Options& options) {
  const std::optional<Request> request =
      parse_command_line(options.flags, {{ProblemAccess::rules_of(problem)}});
  if (!request) return {};
  if (request->mpi) throw InputError("--mpi: only hiptune::run takes it");
  Trace trace(request->trace);
  Console console;
  Table table(console);
  Observer silent;
  const Results results = tune(request->repertoire.problems[0], request->options,
                               options.print ? table : silent, trace);
  if (options.print) conclude(results, table, console);
  trace.close();
  return results.as_tuned();
}

int run(const Problem& problem, int argc, char** argv) {
  return run_program(argc, argv, [&] { return Repertoire{{ProblemAccess::rules_of(problem)}}; });
}

int run(const Tuner& tuner, int argc, char** argv) {
  return run_program(argc, argv, [&] { return Repertoire{{}, {host_tuner(tuner)}}; });
}

int run(const std::string& name_or_path, int argc, char** argv) {
  return run_program(argc, argv, [&] { return Repertoire{{load_problem(name_or_path)}}; });
}

}  // namespace hiptune
