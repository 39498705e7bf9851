// What rank 0 and the other ranks say to each other about workers.
#pragma once

#include "engine/link.hpp"
#include "support/json.hpp"

namespace hiptune {

/// MPI has no descriptor to wait on, so it is asked this often.
inline constexpr double kFabricPollSeconds = 0.0005;

struct Envelope {
  enum class Kind : std::int64_t { greeting, start, message, kill, loss, release, quit };

  Kind kind = Kind::quit;
  std::int64_t worker = 0;
  /// A worker's message as it is; for the other kinds, JSON or nothing.
  std::string content = {};

  /// The rest follows the content, which therefore need not move.
  std::string sealed() && {
    const std::array tail{static_cast<std::int64_t>(kind), worker};
    return std::move(content.append(reinterpret_cast<const char*>(tail.data()), sizeof(tail)));
  }

  static Envelope opened(std::string bytes) {
    std::array<std::int64_t, 2> tail{};
    bytes.copy(reinterpret_cast<char*>(tail.data()), sizeof(tail), bytes.size() - sizeof(tail));
    bytes.resize(bytes.size() - sizeof(tail));
    return {static_cast<Kind>(tail[0]), tail[1], std::move(bytes)};
  }
};

/// Where a rank runs.
struct Site {
  std::string host;
  std::vector<int> cores;
};

Site this_site();

HIPTUNE_JSON_MEMBERS(Site, host, cores)
HIPTUNE_JSON_MEMBERS(WorkerSpec, role, backend, arguments, environment)
HIPTUNE_JSON_MEMBERS(Loss, timed_out, from_outside, how, output)

}  // namespace hiptune
