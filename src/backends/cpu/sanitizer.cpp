#include "backends/cpu/sanitizer.hpp"

#include <cxxabi.h>
#include <dlfcn.h>

#include "backends/elf.hpp"
#include "support/embedded.hpp"
#include "support/subprocess.hpp"

namespace hiptune {
namespace {

using hiptune_cpu::Access;

constexpr std::array<std::string_view, 3> kAccessNames{"read", "write", "atomic"};
constexpr std::string_view kDynamicShared = "dynamic_shared";

std::string_view access_name(Access kind) {
  return kAccessNames.at(static_cast<std::size_t>(kind));
}

/// Demangles a symbol, and drops the enclosing function or namespace.
std::string variable_name(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> full(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  const std::string name = full ? full.get() : symbol;
  return name.substr(name.rfind(':') + 1);
}

std::vector<ElfSymbol> shared_symbols(std::string_view code) {
  std::vector<ElfSymbol> symbols = ElfFile(code).thread_local_symbols();
  for (ElfSymbol& symbol : symbols) symbol.name = variable_name(symbol.name);
  std::erase_if(symbols, [](const ElfSymbol& symbol) {
    return symbol.bytes == 0 || symbol.name.starts_with("hiptune_shared_") ||
           symbol.offset % hiptune_cpu::kSharedSpacing != 0;
  });
  return symbols;
}

std::int64_t offset_in(const Region& region, const void* at) {
  return reinterpret_cast<std::intptr_t>(at) - reinterpret_cast<std::intptr_t>(region.start);
}

bool fits(const Region& region, std::int64_t offset, std::size_t bytes) {
  return offset >= 0 && offset + bytes <= region.bytes;
}

/// Returns the index of the first element of the access that lies outside the region.
std::int64_t out_of_bounds_index(const Region& region, std::int64_t offset) {
  const auto size = static_cast<std::int64_t>(region.element_bytes);
  return offset < 0 ? (offset - size + 1) / size
                    : std::max<std::int64_t>(offset, region.bytes) / size;
}

}  // namespace

std::size_t Sanitizer::shared_bytes(std::string_view code) {
  std::size_t bytes = 0;
  for (const ElfSymbol& symbol : shared_symbols(code)) {
    if (symbol.name != kDynamicShared) bytes += symbol.bytes;
  }
  return bytes;
}

Sanitizer::Sanitizer(std::string_view code, std::string file, Address shared_start)
    : file_(std::move(file)) {
  for (const ElfSymbol& symbol : shared_symbols(code)) {
    const bool dynamic = symbol.name == kDynamicShared;
    shared_.push_back(
        {.region = {.name = dynamic ? "dynamic shared memory" : "the shared " + symbol.name,
                    .start = shared_start + symbol.offset,
                    .bytes = symbol.bytes},
         .dynamic = dynamic});
  }
}

void Sanitizer::begin_launch(const Call& call) {
  buffers_ = call.buffers;
  for (SharedVariable& variable : shared_) {
    if (variable.dynamic) variable.region.bytes = call.shared_bytes;
    variable.histories.resize(variable.region.bytes);
  }
}

std::optional<std::string> Sanitizer::check_access(const void* at, std::size_t bytes, Access kind,
                                                   const AccessOrigin& origin) {
  // An access belongs to the shared variable whose slot it hits. A slot starts this far before it.
  constexpr std::int64_t kMargin = hiptune_cpu::kMaxSharedBytes / 2;
  constexpr auto kGuard = static_cast<std::int64_t>(kGuardPageBytes);
  for (SharedVariable& variable : shared_) {
    const Region& region = variable.region;
    const std::int64_t offset = offset_in(region, at);
    if (offset < -kMargin || offset >= hiptune_cpu::kSharedSpacing - kMargin) continue;
    if (!fits(region, offset, bytes)) {
      return fmt::format("out-of-bounds shared {}: byte {} of {}, which has {}", access_name(kind),
                         out_of_bounds_index(region, offset), region.name, region.bytes);
    }
    for (std::size_t i = 0; i < bytes; ++i) {
      if (auto fault = check_race(variable, offset + i, kind, origin)) return fault;
    }
    return std::nullopt;
  }
  for (const Region& buffer : buffers_) {
    const std::int64_t offset = offset_in(buffer, at);
    if (fits(buffer, offset, bytes)) break;
    if (offset < -kGuard || offset >= static_cast<std::int64_t>(buffer.bytes) + kGuard) continue;
    return fmt::format("out-of-bounds global {}: {}[{}], of {} elements", access_name(kind),
                       buffer.name, out_of_bounds_index(buffer, offset),
                       buffer.bytes / buffer.element_bytes);
  }
  return std::nullopt;
}

/// Accesses of the same kind never count as a race. That includes two writes, because they usually
/// store the same value, as when several threads set a flag.
std::optional<std::string> Sanitizer::check_race(SharedVariable& variable, std::size_t byte,
                                                 Access kind, const AccessOrigin& origin) const {
  History& history = variable.histories[byte];
  for (const Access earlier_kind : {Access::write, Access::atomic, Access::read}) {
    AccessOrigin& earlier = history[static_cast<std::size_t>(earlier_kind)];
    if (!earlier.races_with(origin)) {
      if (earlier_kind == kind) earlier = origin;
    } else if (earlier_kind != kind) {
      return fmt::format(
          "missing barrier: on byte {} of {}, the {} by thread {} at {} races with the {}", byte,
          variable.region.name, access_name(earlier_kind), earlier.thread,
          source_line(earlier.site), access_name(kind));
    }
  }
  return std::nullopt;
}

std::string Sanitizer::source_line(const void* site) const {
  Dl_info module{};
  if (::dladdr(site, &module) == 0) throw Error("cannot find the kernel's code");
  // A return address points just past its call, so the byte before it belongs to the call.
  const std::ptrdiff_t offset =
      static_cast<const char*>(site) - static_cast<const char*>(module.dli_fbase) - 1;
  const CommandResult found = run_command(
      {"addr2line", "--inlines", "--basenames", "--exe", file_, fmt::format("{:x}", offset)});
  // The innermost frames may be in the prelude. The user wants the first one outside it.
  std::string line;
  for (const std::string_view frame : split(trimmed(found.output), '\n')) {
    line = frame.substr(0, frame.find(" (discriminator"));
    if (!embedded_files().contains("src/backends/embedded/cpu/" + line.substr(0, line.rfind(':'))))
      break;
  }
  return line;
}

}  // namespace hiptune
