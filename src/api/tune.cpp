#include "engine/tune.hpp"

#include "api/access.hpp"
#include "cli/commands.hpp"
#include "cli/conclusion.hpp"
#include "cli/request.hpp"

namespace hiptune {
namespace {

Outcome outcome_of(const Trial& trial) {
  return {trial.parameters, std::string(name_of(trial.status)), trial.message, trial.time_ms()};
}

}  // namespace

const Value& Outcome::operator[](std::string_view parameter) const {
  std::vector<std::string> known;
  for (const auto& [name, value] : parameters) {
    if (name == parameter) return value;
    known.push_back(name);
  }
  throw InputError("{}", unknown_name("parameter", parameter, known));
}

Tuned tune(const Problem& problem, const Options& options) {
  const std::optional<Request> request =
      parse_command_line(options.flags, {ProblemAccess::rules_of(problem)});
  if (!request) return {};
  Trace trace(request->trace);
  Console console;
  Table table(console);
  Observer silent;
  const Results results =
      tune(request->problems[0], request->options, options.print ? table : silent, trace);
  if (options.print) conclude(results, table, console);
  trace.close();

  Tuned tuned{.verified = results.run.verified, .file = results.file.value_or("")};
  for (const Trial& trial : results.trials) tuned.trials.push_back(outcome_of(trial));
  if (const std::optional<Finalist> best = results.best()) {
    tuned.best = tuned.trials[best->trial];
    tuned.best->time_ms = best->timing.time;
  }
  return tuned;
}

int run(const Problem& problem, int argc, char** argv) {
  return run_program(argc, argv, [&] { return std::vector{ProblemAccess::rules_of(problem)}; });
}

int run(const std::string& name_or_path, int argc, char** argv) {
  return run_program(argc, argv, [&] { return std::vector{load_problem(name_or_path)}; });
}

}  // namespace hiptune
