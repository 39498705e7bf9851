// The functions of hiptune.hpp that are whole programs.
#include <algorithm>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/signals.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

int fail_with(std::string_view message, ExitCode code) {
  std::fputs(fmt::format("hiptune: {}\n", message).c_str(), stderr);
  return code;
}

/// What `tuners` throws is reported like all else.
int run_program(int argc, char** argv, const std::function<TunerSet()>& tuners) {
  OptionStyle earlier = name_options_as(OptionStyle::flags);
  const std::unique_ptr<OptionStyle, void (*)(OptionStyle*)> restore(
      &earlier, [](OptionStyle* style) { name_options_as(*style); });
  // The job ends after any error message, since its end waits for the other ranks.
  std::optional<MpiJob> job;
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    // Ranks other than 0 read no flags, since those may name files that only rank 0 has.
    const std::span own(arguments.begin(), std::ranges::find(arguments, "--"));
    if (std::ranges::count(own, "--mpi") + std::ranges::count(own, "-mpi") > 0 &&
        !job.emplace().is_coordinator()) {
      job->serve(catch_signals());
      return kDone;
    }
    std::optional<Request> request = parse_command_line(arguments, tuners());
    if (!request) return kDone;
    if (job) request->session.job = &*job;
    return execute(*request);
  } catch (const Interrupted&) {
    return kInterrupted;
  } catch (const InputError& error) {
    return fail_with(error.what(), kBadInput);
  } catch (const std::invalid_argument& error) {
    return fail_with(error.what(), kBadInput);
  } catch (const std::exception& error) {
    return fail_with(error.what(), kFailed);
  }
}

}  // namespace

int run(const Problem& problem, int argc, char** argv) {
  return run_program(argc, argv, [&] { return TunerSet{.problems = {problem}}; });
}

int run(const Tuner& tuner, int argc, char** argv) {
  return run_program(argc, argv, [&] { return TunerSet{.host_tuners = {tuner}}; });
}

int run(const std::string& name_or_path, int argc, char** argv) {
  for (const Tuner& tuner : built_in_host_tuners()) {
    if (tuner.name == name_or_path) return run(tuner, argc, argv);
  }
  return run_program(argc, argv,
                     [&] { return TunerSet{.problems = {Problem::load(name_or_path)}}; });
}

int run_built_in(int argc, char** argv, const char* tuners) {
  const std::vector<std::string_view> names = split(tuners, ',');
  if (names.size() == 1 && !names[0].empty()) return run(tuners, argc, argv);
  return run_program(argc, argv, [&] {
    if (names[0].empty())
      return TunerSet{.host_tuners = built_in_host_tuners(), .is_hiptune = true};
    TunerSet set;
    for (const std::string_view name : names)
      set.problems.push_back(Problem::load(std::string(name)));
    return set;
  });
}

}  // namespace hiptune
