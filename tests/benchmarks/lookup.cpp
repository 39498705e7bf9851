// The exported header's lookup, over results/database.json, at sizes that were never tuned.
#include <fmt/core.h>

#include "support/clock.hpp"
#include "tuned.hpp"

int main() {
  constexpr long long kCalls = 1'000'000;
  for (const auto& [device, architecture] :
       {std::pair{"NVIDIA H100 80GB HBM3", "sm_90"}, {"another", "sm_89"}, {"", ""}}) {
    long long found = 0;
    const auto start = hiptune::Clock::now();
    for (long long i = 0; i < kCalls; ++i) {
      const long long size = 64 + 8 * (i % 1000);
      found += tuned::nearest("xgemm", "32", device, architecture,
                              {{"m", size}, {"n", size}, {"k", size}})
                   ? 1
                   : 0;
    }
    fmt::print("'{}' {}: {:.0f} ns a call; {} of {} found\n", device, architecture,
               1e9 * hiptune::seconds_since(start) / kCalls, found, kCalls);
  }
}
