// What `hiptune doctor` finds, and the three groups of its checks.
#pragma once

#include <algorithm>
#include <functional>

#include "hiptune/session.hpp"

namespace hiptune::doctor {

/// A `note` is worth knowing, but keeps no GPU from being tuned.
enum class Verdict { ok, note, fault };

struct Finding {
  Verdict verdict = Verdict::ok;
  std::string subject = {};
  std::string found = {};
  /// Says what to do, and is shown unless the verdict is `ok`.
  std::string advice = {};
};

using Report = std::function<void(const Finding&)>;

/// Looks at the drivers, the device files and the environment. It starts no runtime.
void examine_system(const Report& report);

/// Tries the backends, the compilers and the vendor's BLAS. Returns whether a GPU works.
bool examine_toolchain(Session& session, const Options& options, const Report& report);

enum class Test { tuners, cores, timers, gate, sharing, recovery, hang };

/// The options give the stop token.
void run_test(Test test, Session& session, const Options& options, const Report& report);

/// Returns the problem of src/cli/doctor/embedded, whose one kernel can be made slow or faulty.
Problem probe_problem();

/// Returns the text without the user's name, the home folder and the host's name.
std::string without_personal_data(std::string text);

}  // namespace hiptune::doctor

template <>
inline constexpr std::array<std::string_view, 7> hiptune::kNames<hiptune::doctor::Test>{
    "tuners", "cores", "timers", "gate", "sharing", "recovery", "hang"};
