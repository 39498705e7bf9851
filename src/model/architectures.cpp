#include "model/architectures.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace hiptune {
namespace {

/// Each table's first row that has a start of the architecture's name applies.
template <class Row, std::size_t kRows>
const Row* row_for(const std::array<Row, kRows>& table, std::string_view architecture) {
  const auto fits = [&](const Row& row) {
    return std::ranges::any_of(split(row.names, ' '),
                               [&](auto name) { return architecture.starts_with(name); });
  };
  const auto found = std::ranges::find_if(table, fits);
  return found == table.end() ? nullptr : &*found;
}

struct CacheRow {
  std::string_view names;
  std::int64_t mebibytes;
};

constexpr std::array kInfinityCaches{CacheRow{"gfx1030", 128},
                                     CacheRow{"gfx1031 gfx1100", 96},
                                     CacheRow{"gfx1101 gfx1201", 64},
                                     CacheRow{"gfx1032 gfx1102 gfx1151 gfx1200", 32},
                                     CacheRow{"gfx1034", 16},
                                     CacheRow{"gfx8 gfx90 gfx101 gfx103 gfx1103 gfx115", 0},
                                     CacheRow{"gfx", 256}};

/// A compute unit has four SIMDs. On RDNA, that is what HIP calls one: a workgroup processor.
struct UnitRow {
  std::string_view names;
  int registers_per_lane;
  /// A wave's registers come in multiples of this.
  int register_granule;
  int waves_per_simd;
  int most_blocks;
  int shared_kibibytes;
};

constexpr std::array kUnits{UnitRow{"gfx950", 512, 8, 8, 32, 160},
                            UnitRow{"gfx90a gfx94", 512, 8, 8, 32, 64},
                            UnitRow{"gfx90", 256, 4, 10, 40, 64},
                            UnitRow{"gfx101", 1024, 8, 20, 80, 128},
                            UnitRow{"gfx1100 gfx1101 gfx1151 gfx120", 1536, 24, 16, 64, 128},
                            UnitRow{"gfx103 gfx11", 1024, 16, 16, 64, 128},
                            UnitRow{"sm_75", 512, 8, 8, 16, 64},
                            UnitRow{"sm_80", 512, 8, 16, 32, 164},
                            UnitRow{"sm_86", 512, 8, 12, 16, 100},
                            UnitRow{"sm_89 sm_12", 512, 8, 12, 24, 100},
                            UnitRow{"sm_90 sm_10", 512, 8, 16, 32, 228}};

}  // namespace

std::int64_t infinity_cache_bytes(std::string_view architecture) {
  const CacheRow* const row = row_for(kInfinityCaches, architecture);
  return row == nullptr ? 0 : row->mebibytes << 20;
}

std::optional<double> occupancy_of(const Target& target, const Resources& used,
                                   std::int64_t threads, std::int64_t dynamic_shared_bytes) {
  constexpr std::int64_t kSimds = 4;
  const UnitRow* const unit = row_for(kUnits, target.architecture);
  if (unit == nullptr || !used.registers || threads < 1) return std::nullopt;
  const std::int64_t granules = (std::max(*used.registers, 1) - 1) / unit->register_granule + 1;
  const std::int64_t waves =
      kSimds * std::min<std::int64_t>(unit->waves_per_simd,
                                      unit->registers_per_lane / unit->register_granule / granules);
  const std::int64_t block_waves = (threads - 1) / target.wave_size + 1;
  // From sm_80 on, each block takes a further KiB for the system.
  const std::int64_t reserved =
      target.backend == Backend::nvidia && target.architecture != "sm_75" ? 1024 : 0;
  const std::int64_t shared =
      std::max<std::int64_t>(used.shared_bytes + dynamic_shared_bytes + reserved, 1);
  const std::int64_t blocks = std::min({waves / block_waves, std::int64_t{unit->most_blocks},
                                        unit->shared_kibibytes * 1024 / shared});
  return static_cast<double>(blocks * block_waves) /
         static_cast<double>(kSimds * unit->waves_per_simd);
}

}  // namespace hiptune
