#include "export/stored_winner.hpp"

#include <fmt/format.h>

#include "engine/run_evidence.hpp"
#include "engine/single_check.hpp"
#include "launcher/compiled_choice.hpp"

namespace hiptune {
namespace {

void require_listed(const ValidatedProblem& problem, const Assignment& parameters) {
  const Scope own = extended({}, parameters);
  for (const auto& [name, values] : evidence_of(problem).values) {
    if (const auto value = own.find(name);
        value != own.end() && std::ranges::count(values.list(), value->second) == 0)
      throw InputError(
          fmt::format("the problem no longer lists {}={}", name, value->second.display()));
  }
}

}  // namespace

SessionState* StoredWinners::session_for(const Target& target) {
  const auto [place, is_new] = sessions_.try_emplace(target.backend);
  std::unique_ptr<SessionState>& session = place->second;
  if (is_new) {
    options_.backend = target.backend;
    session = std::make_unique<SessionState>(options_, std::make_shared<Cluster>());
    try {
      session->devices({});
    } catch (const Error&) {
      session.reset();
    }
  }
  if (!session || !target.is_gpu()) return session.get();
  return plain_architecture(session->devices({}).target.architecture) ==
                 plain_architecture(target.architecture)
             ? session.get()
             : nullptr;
}

std::optional<std::string> StoredWinners::require_valid(const ValidatedProblem& problem,
                                                        const StoredPass& pass,
                                                        const Assignment& parameters) {
  if (pass.evidence.definition_hash == problem.definition_hash) return std::nullopt;
  const bool is_older = pass.evidence.is_of_older_kind();
  if (!is_older && pass.source_hash != problem.source_hash())
    throw InputError("the source has changed since, so its winner may be wrong now");
  require_listed(problem, parameters);
  SessionState* const session = session_for(pass.target);
  if (session == nullptr) {
    const std::string lack =
        fmt::format("no {} device is here to check it again", pass.target.architecture);
    if (is_older && pass.source_hash == problem.adapted_source_hash())
      return "It is of this source, but an earlier hiptune did not note the rest of the problem, "
             "and " +
             lack;
    throw InputError(fmt::format("the {} changed since, and {}",
                                 is_older ? "source may have" : "problem has", lack));
  }
  const Options options{.precision = pass.precision, .sizes = pass.sizes};
  const SingleCheck check = check_once(
      *session, instance_with(problem, options, session->devices({}).target, parameters), options);
  if (check.trial.status == Status::ok ||
      (check.fails_only_on_wider_data && (is_older || pass.evidence.forgives_wider_data)))
    return std::nullopt;
  throw InputError(fmt::format("{} fails under the present problem: {}", describe(parameters),
                               check.trial.message));
}

}  // namespace hiptune
