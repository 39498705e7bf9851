// The kernel of `hiptune doctor`.
//
// STEPS dependent additions make it last. FAULT 1 writes to no memory, and FAULT 2 spins for
// minutes.
extern "C" __global__ void probe(float* result) {
  volatile float* const own = result;
  *own = 0;
  for (int i = 0; i < STEPS; ++i) *own = *own + 1;
  if (FAULT == 1) own[1LL << 44] = 1;
  for (long long i = 0; FAULT == 2 && i < 1LL << 33; ++i) *own = *own + 1;
  *own = 42;
}
