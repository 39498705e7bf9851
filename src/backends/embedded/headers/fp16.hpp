// In place of <hip/hip_fp16.h> and <cuda_fp16.h>. hiprtc has it all built in.
#pragma once

#if defined(__CUDACC_RTC__)
#include <cuda_fp16.h>
#elif defined(HIPTUNE_CPU)
#include "../cpu/half.hpp"
#else
typedef __half half;
typedef __half2 half2;
#endif
