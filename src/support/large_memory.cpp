#include "support/large_memory.hpp"

#include <sys/mman.h>

#include <memory>

#include "support/parallel.hpp"

namespace hiptune {

void fault_in(void* memory, std::size_t bytes) {
  constexpr std::int64_t kHugePage = 2 << 20;
  constexpr std::int64_t kLeastPagesPerThread = 2;
  if (std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  const std::int64_t pages = static_cast<std::int64_t>(bytes) / kHugePage;
  // Both calls only give advice. Where a system refuses it, the pages come on their first touch.
  ::madvise(memory, pages * kHugePage, MADV_HUGEPAGE);
  const auto populate = [&](std::int64_t first, std::int64_t end) {
    ::madvise(static_cast<char*>(memory) + first * kHugePage, (end - first) * kHugePage,
              MADV_POPULATE_WRITE);
  };
  in_parallel(pages, populate, kLeastPagesPerThread);
}

}  // namespace hiptune
