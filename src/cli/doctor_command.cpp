// `hiptune doctor`.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/doctor/findings.hpp"
#include "cli/signals.hpp"
#include "support/enum_names.hpp"
#include "support/files.hpp"

namespace hiptune {
namespace {

constexpr std::string_view kDoctorHeading = "hiptune doctor, format 1\n";

std::vector<doctor::Test> chosen_tests(const Request& request) {
  using doctor::Test;
  std::vector<Test> tests;
  tests.reserve(request.inputs.size());
  for (const std::string& name : request.inputs)
    tests.push_back(from_name<Test>(name, "test", "--only"));
  if (tests.empty() && request.self_test)
    tests = {Test::tuners, Test::cores, Test::timers, Test::gate, Test::sharing, Test::recovery};
  if (request.tests_hang) tests.push_back(Test::hang);
  return tests;
}

void require_own_file(const Path& file) {
  require_writable(file);
  if (std::filesystem::exists(file) && !read_bytes(file, 256 * kMiB).starts_with(kDoctorHeading))
    throw InputError(
        fmt::format("{} exists; remove it, or choose another --output", file.string()));
}

}  // namespace

ExitCode run_doctor_command(const Request& request, Console& console) {
  const std::vector<doctor::Test> tests = chosen_tests(request);
  std::optional<Path> file = request.options.output;
  if (!file && request.self_test) file = "hiptune_doctor.txt";
  if (file) require_own_file(*file);
  std::string text(kDoctorHeading);
  int faults = 0;
  const doctor::Report report = [&](const doctor::Finding& finding) {
    // In the order of Verdict.
    constexpr std::array kLabels{std::pair{"ok   ", Colour::good},
                                 std::pair{"note ", Colour::faint},
                                 std::pair{"FAULT", Colour::bad}};
    const auto [label, colour] = kLabels.at(static_cast<std::size_t>(finding.verdict));
    std::string line = fmt::format(" {}: {}", finding.subject, finding.found);
    if (finding.verdict != doctor::Verdict::ok) line += "\n      " + finding.advice;
    faults += finding.verdict == doctor::Verdict::fault ? 1 : 0;
    console.line(console.paint(label, colour) + line);
    text += label + doctor::without_personal_data(line) + '\n';
    // A test may take the whole machine down, so the file is kept current.
    if (file) replace_file(*file, text);
  };
  const Options options{.stop = catch_signals()};
  SessionOptions session_options = request.session;
  // Code from the cache would prove nothing about today's compiler.
  session_options.cache_folder.reset();
  Session session(session_options);
  doctor::examine_system(report);
  const bool works = doctor::examine_toolchain(session, options, report);
  faults = 0;
  for (const doctor::Test test : works ? tests : std::vector<doctor::Test>())
    doctor::run_test(test, session, options, report);
  if (options.stop.stop_requested()) return kInterrupted;
  if (!works) {
    console.note("No GPU works, so tuners run on the cpu backend or not at all");
  } else if (tests.empty()) {
    console.note(
        fmt::format("{} works. `hiptune doctor --test` tries much more", session.target().name));
  } else {
    console.note(faults == 0 ? "All tests passed" : fmt::format("Tests that failed: {}", faults));
  }
  if (file)
    console.note(
        fmt::format("Wrote {}, which has no personal data, to attach to a report", file->string()));
  return works && faults == 0 ? kDone : kFailed;
}

}  // namespace hiptune
