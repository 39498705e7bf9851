#pragma once

#include "real.hpp"

template <class T>
__device__ __forceinline__ T from_lane_above(T value, int distance) {
#ifdef __CUDACC_RTC__
  return __shfl_down_sync(0xffffffffU, value, distance);
#else
  return __shfl_down(value, distance);
#endif
}

template <class T>
__device__ __forceinline__ T from_lane_below(T value, int distance) {
#ifdef __CUDACC_RTC__
  return __shfl_up_sync(0xffffffffU, value, distance);
#else
  return __shfl_up(value, distance);
#endif
}

template <class T>
__device__ __forceinline__ Complex<T> from_lane_above(Complex<T> value, int distance) {
  return {from_lane_above(value.re, distance), from_lane_above(value.im, distance)};
}

// Adds up each run of kWidth threads, a power of two, for the first thread of the run.
// All kThreads of the block must call it.
template <int kWidth, int kThreads>
__device__ __forceinline__ Sum sum_of_run(Sum value) {
  constexpr int kWave = HIPTUNE_WAVE_SIZE;
#pragma unroll
  for (int distance = (kWidth < kWave ? kWidth : kWave) / 2; distance > 0; distance /= 2) {
    value = value + from_lane_above(value, distance);
  }
  if constexpr (kWidth > kWave) {
    __shared__ Sum waves[kThreads / kWave];
    if (threadIdx.x % kWave == 0) waves[threadIdx.x / kWave] = value;
    __syncthreads();
    if (threadIdx.x % kWidth == 0) {
      for (int i = 1; i < kWidth / kWave; ++i) value = value + waves[threadIdx.x / kWave + i];
    }
    __syncthreads();
  }
  return value;
}
