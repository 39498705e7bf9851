// Reads the code that hiprtc left in a sandbox's own cache.
#pragma once

#include "tests/support/sandbox.hpp"
#include "workers/protocol.hpp"

namespace hiptune::testing {

/// Makes the amd workers use a hiprtc that knows gfx942, gfx11 and gfx12.
inline constexpr const char* kWithNewerHiprtc = "LD_PRELOAD=$BUILD/rocm/lib/libhiprtc.so.6";

inline bool has_newer_hiprtc() {
  return std::filesystem::exists(build_folder() / "rocm/lib/libhiprtc.so.6");
}

/// Moves the one code object whose first kernel's name starts so into the file `code`.
inline void take_code(const Sandbox& box, std::string_view kernel) {
  int found = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(box.path("cache"))) {
    if (!file.is_regular_file()) continue;
    const std::string bytes = read_bytes(file, kMiB);
    const Program program =
        std::get<CompileResult>(decode(bytes.substr(bytes.find('\n') + 1)).body).program.value();
    if (!program.kernels[0].name.starts_with(kernel)) continue;
    box.write("code", program.code);
    std::filesystem::remove(file);
    ++found;
  }
  REQUIRE(found == 1);
}

inline std::string disassembly(const Sandbox& box, std::string_view kernel) {
  take_code(box, kernel);
  return box.run("llvm-objdump-19 --disassemble code").output;
}

}  // namespace hiptune::testing
