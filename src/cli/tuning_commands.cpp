// The commands that run searches: tune, check, sweep and replay.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/run_printer.hpp"
#include "cli/signals.hpp"
#include "report/overview.hpp"
#include "report/portfolio_table.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

ExitCode exit_code_of(const Results& results) {
  if (results.stop_reason == StopReason::interrupted) return kInterrupted;
  if (results.stop_reason == StopReason::failed) return kFailed;
  if (results.run.sanitized && std::ranges::any_of(results.trials, is_fault, &Trial::status))
    return kFailed;
  return std::ranges::count(results.trials, Status::ok, &Trial::status) > 0 ? kDone : kFailed;
}

ExitCode exit_code_of(const std::vector<Results>& series) {
  ExitCode worst = kDone;
  for (const Results& results : series) worst = std::max(worst, exit_code_of(results));
  return worst;
}

/// Tunes the problem, and then whatever else its program tunes, each into a file of its own.
ExitCode tune_in_turn(const Request& request, Session& session, const Options& given) {
  const std::vector<Problem> problems = request.tuners.problems.empty()
                                            ? std::vector{request.problem(request.input)}
                                            : request.tuners.problems;
  ExitCode worst = kDone;
  for (const Problem& problem : problems) {
    Options options = given;
    if (!given.output) {
      options.output = default_results_path(problem, options);
    } else if (&problem != problems.data()) {
      options.output->replace_filename(fmt::format("{}_{}{}", given.output->stem().string(),
                                                   problem.definition().name,
                                                   given.output->extension().string()));
    }
    worst = std::max(worst, exit_code_of(session.tune(problem, std::move(options))));
    if (worst == kInterrupted) break;
  }
  return worst;
}

ExitCode tune_all(const Request& request, Session& session, Options options, Console& console) {
  std::vector<Problem> problems;
  for (const std::string& name : built_in_tuners()) problems.push_back(Problem::load(name));
  options.output = options.output.value_or("");
  const std::vector<Results> all = session.tune_each(problems, options, request.sweep.series);
  console.line("");
  print_overview(all, console);
  return exit_code_of(all);
}

ExitCode sweep(const Request& request, Session& session, const Options& options, Console& console) {
  if (!options.output) throw InputError("--output: give a folder for the results files");
  std::vector<Problem> problems;
  problems.reserve(request.inputs.size());
  for (const std::string& name : request.inputs) problems.push_back(request.problem(name));
  std::vector<Results> all = session.sweep(problems, options, request.sweep);
  const ExitCode code = exit_code_of(all);
  console.line("");
  for (const Results& results : all) {
    if (results.best() && results.stop_reason != StopReason::failed) continue;
    console.note(fmt::format("{} {}", results.file.value_or(results.run.name).string(),
                             failure_of(results)));
  }
  std::erase_if(all, [](const Results& results) { return !results.best(); });
  print_columns(series_table(series_of(all)), console);
  if (!request.sweep.keep || code == kInterrupted) return code;
  for (const Series& series : series_of(all))
    print_portfolio(series, choose_portfolio(series.runs, *request.sweep.keep), console);
  console.note(
      fmt::format("Their results, for `db add`, are in {}", (*options.output / "kept").string()));
  return code;
}

ExitCode run_in(Session& session, const Request& request, const Options& options,
                Console& console) {
  if (request.command == Command::sweep) return sweep(request, session, options, console);
  if (request.command == Command::check) {
    const Problem problem = request.problem(request.input);
    return exit_code_of(request.sanitize ? session.sanitize(problem, options)
                                         : session.check(problem, options, request.architecture));
  }
  if (request.input == kAllTuners) return tune_all(request, session, options, console);
  return tune_in_turn(request, session, options);
}

}  // namespace

ExitCode run_tuning_command(const Request& request, Console& console) {
  Session session(request.session);
  RunPrinter printer(console);
  Options options = request.options;
  options.observers = {&printer};
  options.stop = catch_signals();
  const ExitCode code = run_in(session, request, options, console);
  session.close_trace();
  return code;
}

ExitCode run_replay_command(const Request& request, Console& console) {
  RunPrinter printer(console);
  Options options = request.options;
  options.observers = {&printer};
  return exit_code_of(replay(read_recording(request.input), options, request.in_flight));
}

}  // namespace hiptune
