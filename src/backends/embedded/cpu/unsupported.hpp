// What a GPU can do and the cpu backend cannot. These functions have no definitions, so a file may
// hold such code, and only a kernel that reaches it fails to link. with_explanation() in
// backends/cpu/compiler_log.cpp turns that failure into one line.
#pragma once

extern "C" {
[[noreturn]] void hiptune_cpu_lacks_grid_sync();
[[noreturn]] void hiptune_cpu_lacks_clusters();
[[noreturn]] void hiptune_cpu_lacks_wide_tiles();
[[noreturn]] void hiptune_cpu_lacks_textures();
void hiptune_cpu_lacks_device_launches();
void hiptune_cpu_lacks_assembly();
}
