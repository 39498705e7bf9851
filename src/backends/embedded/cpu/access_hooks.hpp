// Sanitized code is built with -fsanitize=thread, only for the calls that this puts before each
// access to memory. They come here, and go on to the worker.
#pragma once

#ifdef HIPTUNE_SANITIZE

#define HIPTUNE_UNWATCHED __attribute__((no_sanitize("thread"), noinline))
#define HIPTUNE_REPORT(at, bytes, kind)       \
  if (hiptune_cpu::runtime.access != nullptr) \
  hiptune_cpu::runtime.access(at, bytes, hiptune_cpu::Access::kind, __builtin_return_address(0))

#define HIPTUNE_HOOK extern "C" __attribute__((used)) HIPTUNE_UNWATCHED void
#define HIPTUNE_HOOKS_OF(name, bytes)                                              \
  HIPTUNE_HOOK __tsan_##name##bytes(void* at) { HIPTUNE_REPORT(at, bytes, name); } \
  HIPTUNE_HOOK __tsan_unaligned_##name##bytes(void* at) { HIPTUNE_REPORT(at, bytes, name); }
#define HIPTUNE_HOOKS(name)  \
  HIPTUNE_HOOKS_OF(name, 1)  \
  HIPTUNE_HOOKS_OF(name, 2)  \
  HIPTUNE_HOOKS_OF(name, 4)  \
  HIPTUNE_HOOKS_OF(name, 8)  \
  HIPTUNE_HOOKS_OF(name, 16) \
  HIPTUNE_HOOK __tsan_##name##_range(void* at, long bytes) { HIPTUNE_REPORT(at, bytes, name); }
HIPTUNE_HOOKS(read)
HIPTUNE_HOOKS(write)
HIPTUNE_HOOK __tsan_init() {}
HIPTUNE_HOOK __tsan_func_entry(void* /*caller*/) {}
HIPTUNE_HOOK __tsan_func_exit(void* /*unused*/) {}
HIPTUNE_HOOK __tsan_vptr_update(void* /*at*/, void* /*table*/) {}

HIPTUNE_UNWATCHED inline void* hiptune_memcpy(void* to, const void* from, size_t bytes) {
  HIPTUNE_REPORT(from, bytes, read);
  HIPTUNE_REPORT(to, bytes, write);
  return memcpy(to, from, bytes);
}
HIPTUNE_UNWATCHED inline void* hiptune_memset(void* to, int byte, size_t bytes) {
  HIPTUNE_REPORT(to, bytes, write);
  return memset(to, byte, bytes);
}
namespace std {
using ::hiptune_memcpy, ::hiptune_memset;
}
#define memcpy hiptune_memcpy
#define memset hiptune_memset

// The linker puts the first of these before all shared variables, since it has a value, and the
// second after them. So each has room on both sides that nothing else uses.
extern "C" {
HIPTUNE_EXPORTED HIPTUNE_SHARED char hiptune_shared_start = 1;
}
asm(".tls_common hiptune_shared_end, 1, 131072");

#else
#define HIPTUNE_UNWATCHED
#define HIPTUNE_REPORT(at, bytes, kind)
#endif
