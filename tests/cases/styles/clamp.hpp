#pragma once

#include <algorithm>

__device__ inline int clamped(int i, int n) { return std::min(std::max(i, 0), n - 1); }
