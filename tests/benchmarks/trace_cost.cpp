// The cost of one scoped timer with its record, buffered as shipped and with a write for each.
#include "support/files.hpp"
#include "support/trace.hpp"

namespace hiptune {
namespace {

double nanoseconds_a_record(const Path& file, std::size_t buffer_bytes) {
  constexpr int kRecords = 1'000'000;
  const Clock::time_point start = Clock::now();
  Trace trace(file, buffer_bytes);
  for (int i = 0; i < kRecords; ++i) const ScopedTimer timer(trace, Activity::verify);
  trace.close();
  return 1e9 * seconds_since(start) / kRecords;
}

}  // namespace
}  // namespace hiptune

int main() {
  using namespace hiptune;
  const ScratchFolder folder;
  for (const char* name : {"trace.txt", "trace.json"}) {
    const double buffered = nanoseconds_a_record(folder.path() / name, kMiB);
    const double unbuffered = nanoseconds_a_record(folder.path() / name, 0);
    fmt::print("{:10} {:.0f} ns a record buffered, {:.0f} ns unbuffered: {:.1f} times\n", name,
               buffered, unbuffered, unbuffered / buffered);
  }
}
