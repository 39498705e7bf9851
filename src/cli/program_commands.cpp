// The commands that work on a user's program: record and optimize, and tune and apply of a
// recording.
#include <fmt/format.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/file_arguments.hpp"
#include "cli/run_printer.hpp"
#include "cli/signals.hpp"

namespace hiptune {
namespace {

/// A program's kernels find in the cache what the ones before have left there.
Options options_for_program(const Request& request, Observer& printer) {
  Options options = request.options;
  if (!request.names_method) options.timing.cache = CacheState::warm;
  options.observers = {&printer};
  options.stop = catch_signals();
  return options;
}

ExitCode write_patch(const Patch& patch, const Request& request, Console& console) {
  write_or_print(request.options.output, FileKind::patch, patch.text);
  if (!request.options.output) return kDone;
  for (const std::string& note : patch.notes) console.note(note);
  console.note(
      fmt::format(fmt::runtime(patch.text.empty() ? "Nothing gains, so {} is empty"
                                                  : "Wrote {0}. Apply it with: patch -p1 < {0}"),
                  request.options.output->string()));
  return kDone;
}

}  // namespace

int run_record_command(const Request& request) {
  Session session(request.session);
  const RecordedProgram program =
      record_program(session, request.program, request.options.output.value(), catch_signals());
  std::vector<std::string> lines = program.lines();
  if (std::ranges::any_of(program.kernels,
                          [](const RecordedKernel& kernel) { return !kernel.problem.empty(); }))
    lines.push_back("Then run: hiptune tune " + request.options.output->string());
  // Standard output belongs to the program.
  for (const std::string& line : lines)
    std::fputs(fmt::format("hiptune: {}\n", line).c_str(), stderr);
  return program.exit_code;
}

ExitCode tune_recording(const Request& request, Console& console) {
  if (request.options.output)
    throw InputError("--output: the results of a recording go to its folder");
  Session session(request.session);
  RunPrinter printer(console);
  const Options options = options_for_program(request, printer);
  const std::vector<Results> all =
      tune_program(session, RecordedProgram::read(request.input), options);
  session.close_trace();
  if (options.stop.stop_requested()) return kInterrupted;
  console.note(all.empty()
                   ? "The recording has nothing to tune"
                   : fmt::format("Then run: hiptune apply {} --output tuned.patch", request.input));
  return !all.empty() && std::ranges::all_of(
                             all, [](const Results& results) { return results.best().has_value(); })
             ? kDone
             : kFailed;
}

ExitCode apply_recording(const Request& request, Console& console) {
  return write_patch(patch_for(RecordedProgram::read(request.input)), request, console);
}

ExitCode run_optimize_command(const Request& request, Console& console) {
  /// The summaries name files that do not outlast the command.
  struct Printer : RunPrinter {
    using RunPrinter::RunPrinter;
    void on_finish(const Results& results) override {
      Results unsaved = results;
      unsaved.file.reset();
      RunPrinter::on_finish(unsaved);
    }
  };
  require_replaceable(request.options.output.value(), FileKind::patch);
  Session session(request.session);
  Printer printer(console);
  const Patch patch =
      optimize_program(session, request.program, options_for_program(request, printer));
  session.close_trace();
  return write_patch(patch, request, console);
}

}  // namespace hiptune
