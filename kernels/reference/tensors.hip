#include "../common/real.hpp"

// Digit i of `order`, from the left, is one more than the input's dimension that becomes the
// output's i-th. With `layout` 1 the first index is the fastest, and with 2 the last.
extern "C" __global__ void tensor_reference(int rank, int order, int layout, long long e0,
                                            long long e1, long long e2, long long e3, long long e4,
                                            long long e5, long long e6, long long e7,
                                            const Real* from, Real* to) {
  const long long extents[] = {e0, e1, e2, e3, e4, e5, e6, e7};
  const long long at = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  int sources[8];
  for (int i = rank - 1; i >= 0; --i, order /= 10) sources[i] = order % 10 - 1;
  long long coordinates[8];
  long long left = at;
  for (int i = 0; i < rank; ++i) {
    const int source = sources[layout == 1 ? i : rank - 1 - i];
    coordinates[source] = left % extents[source];
    left /= extents[source];
  }
  if (left > 0) return;
  long long offset = 0;
  for (int i = 0; i < rank; ++i) {
    const int slowest = layout == 1 ? rank - 1 - i : i;
    offset = offset * extents[slowest] + coordinates[slowest];
  }
  to[at] = from[offset];
}
