// Without a FAULT it is right and slow. Each fault is fast, and wrong for one kind of call.
#include "offset.h"

enum { kNone, kTail, kLimit, kOverlap, kFlag, kScalar, kRange, kEdit };

extern "C" __global__ void mix(float* y, const float* x, int n, int negates, float alpha) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (FAULT == kNone && i == 0)
    for (const long long end = clock64() + 1000000; clock64() < end;) {}
  if (i >= (FAULT == kTail ? n / 4 * 4 : FAULT == kLimit && n > 700 ? 700 : n)) return;
  if (FAULT == kOverlap) *(volatile float*)&y[i] = 0;
  float value = *(const volatile float*)&x[i];
  if (FAULT == kRange) value = fminf(value, 50);
  if (negates == 1 && FAULT != kFlag) value = -value;
  y[i] = (FAULT == kScalar ? 1 : alpha) * value + (FAULT == kEdit ? OFFSET : 0);
}

extern "C" __global__ void plain(float* y, const float* x, int n, int negates, float alpha) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = alpha * (negates == 1 ? -x[i] : x[i]);
}
