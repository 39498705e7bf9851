#include "engine/run_evidence.hpp"

#include <set>

#include "problem/definition_hash.hpp"

namespace hiptune {
namespace {

std::string present_build() {
  std::error_code unreadable;
  const Path program = "/proc/self/exe";
  return fmt::format(
      "{} {}", std::filesystem::file_size(program, unreadable),
      std::filesystem::last_write_time(program, unreadable).time_since_epoch().count());
}

}  // namespace

Evidence evidence_of(const ValidatedProblem& problem) {
  const HostCode& host = problem.host;
  const bool is_anonymous = (host.reference || host.callback) && host.reference_identity.empty();
  Evidence evidence{.definition_hash = problem.definition_hash,
                    .judge = problem.is_verified() ? Judge::reference : Judge::none,
                    .judge_identity = is_anonymous ? present_build() : "",
                    .variant = problem.has_arrays() ? problem.definition_hash.substr(0, 12) : "",
                    .any_size = problem.any_size,
                    .limits = limits_in(problem)};
  for (const auto& [name, values] : problem.parameters) {
    if (!values.names().empty()) continue;
    const Value given = values.evaluate(Scope{});
    evidence.values.emplace_back(name, given.is_list() ? given : Value::List{given});
  }
  return evidence;
}

std::vector<std::string> hashes_of(const FileHashes& files) {
  // nvcc reads hundreds of headers, so each gets only as many digits as it needs.
  constexpr std::size_t kDigits = 12;
  std::set<std::string> hashes;
  for (const auto& [path, hash] : files) hashes.insert(hash.substr(0, kDigits));
  return {hashes.begin(), hashes.end()};
}

}  // namespace hiptune
