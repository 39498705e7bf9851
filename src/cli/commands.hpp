// The commands. Each takes a request, calls the public interface, and prints what comes back.
#pragma once

#include "cli/request.hpp"
#include "report/console.hpp"

namespace hiptune {

/// Where several runs end differently, the greatest code is the program's.
enum ExitCode { kDone = 0, kFailed = 1, kBadInput = 2, kInterrupted = 130 };

/// Returns an ExitCode, or that of a recorded program.
int execute(const Request& request);

/// Runs `tune`, `check` or `sweep`.
ExitCode run_tuning_command(const Request& request, Console& console);
ExitCode run_replay_command(const Request& request, Console& console);
ExitCode run_doctor_command(const Request& request, Console& console);
ExitCode run_apply_command(const Request& request, Console& console);
int run_record_command(const Request& request);
ExitCode run_optimize_command(const Request& request, Console& console);
ExitCode tune_recording(const Request& request, Console& console);
ExitCode apply_recording(const Request& request, Console& console);
ExitCode run_export_command(const Request& request);
ExitCode run_report_command(const Request& request);
ExitCode run_database_command(const Request& request, Console& console);

}  // namespace hiptune
