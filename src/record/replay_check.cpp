#include "record/replay_check.hpp"

#include <algorithm>

#include "model/element_layout.hpp"
#include "support/messages.hpp"

namespace hiptune::record {
namespace {

std::vector<BufferArgument*> buffers_of(OtherCall& call, bool only_results) {
  std::vector<BufferArgument*> buffers;
  for (Argument& argument : call.arguments) {
    auto* const buffer = std::get_if<BufferArgument>(&argument.kind);
    if (buffer != nullptr && (!only_results || is_result(buffer->role))) buffers.push_back(buffer);
  }
  return buffers;
}

}  // namespace

ProblemDefinition with_calls(ProblemDefinition problem, const std::vector<OtherCall>& calls) {
  problem.arguments = calls.at(0).arguments;
  problem.launches = calls[0].launches;
  problem.other_calls.assign(calls.begin() + 1, calls.end());
  return problem;
}

void allow(OtherCall& call, double relative, bool any_order) {
  for (BufferArgument* const result : buffers_of(call, true)) {
    if (!is_integer(*result->type)) result->tolerance = {.relative = relative, .absolute = 0};
    result->any_order = any_order && result->symbol.empty();
  }
}

std::optional<std::string> ReplayCheck::difference(const std::vector<OtherCall>& calls,
                                                   double* largest_error) const {
  Results results;
  try {
    results = session_.tune(Problem(with_calls(source_, calls)),
                            {.timing = {.cache = CacheState::warm, .warmup = 0, .iters = 1},
                             .stop = stop_,
                             .without_priors = true});
  } catch (const Error& error) {
    return error.what();
  }
  longest_seconds_ = std::max(longest_seconds_, results.wall_s);
  if (results.stop_reason == StopReason::interrupted) throw Interrupted();
  if (!results.best()) return results.trials.empty() ? results.failure : results.trials[0].message;
  for (const BufferAccuracy& buffer : results.final_round.verification.buffers) {
    if (largest_error != nullptr) *largest_error = std::max(*largest_error, buffer.largest_error);
  }
  return std::nullopt;
}

/// A launch that changes nothing may have written what was there already.
void ReplayCheck::find_output(OtherCall& call) const {
  std::vector<std::size_t> candidates;
  const std::vector<BufferArgument*> buffers = buffers_of(call, false);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i]->may_be_output) candidates.push_back(i);
  }
  const auto is_right_with = [&](std::span<const std::size_t> outputs) {
    OtherCall tried = call;
    for (const std::size_t index : outputs) {
      BufferArgument& buffer = *buffers_of(tried, false)[index];
      buffer.role = Role::output;
      buffer.expected = std::exchange(buffer.content, std::nullopt);
    }
    allow(tried, 0);
    if (difference({tried})) return false;
    call = tried;
    return true;
  };
  if (candidates.size() > 1 && is_right_with(candidates)) return;
  if (std::ranges::none_of(candidates, [&](const std::size_t& one) {
        return is_right_with({&one, 1});
      }))
    throw Error("the launch changed nothing, so no configuration could be checked");
}

bool ReplayCheck::settle_exactly(std::vector<OtherCall>& calls) const {
  for (OtherCall& call : calls) {
    if (has_atomics_ || buffers_of(call, true).empty()) return false;
    allow(call, 0);
  }
  return !difference(calls);
}

void ReplayCheck::settle(OtherCall& call) const {
  constexpr double kLoosest = 1e-3;
  // Another order of the same sums may be this much further off than the one that was seen.
  constexpr double kMargin = 8;
  if (buffers_of(call, true).empty()) return find_output(call);
  double error = 0;
  allow(call, kLoosest);
  const std::optional<std::string> fault = difference({call}, &error);
  if (!fault) {
    for (const BufferArgument* const result : buffers_of(call, true))
      error = std::max(error, has_atomics_ ? 4 * epsilon_of(*result->type) : 0);
    return allow(call, std::min(kMargin * error, kLoosest));
  }
  allow(call, 0, true);
  if (!has_atomics_ || difference({call})) throw Error("its replay fails: " + *fault);
}

}  // namespace hiptune::record
