// A program as people write them, for hipcc and for nvcc.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "kernels.h"

#define CHECK(call) \
  if (GPU(call) != GPU(Success)) std::abort()

int main(int argc, char** argv) {
  const int n = std::atoi(argv[1]);
  const std::string ending = argc > 2 ? argv[2] : "";
#ifdef __HIP__
  CHECK(Init(0));
#endif
  CHECK(SetDevice(0));
  std::vector<float> host(2 * n);
  for (int i = 0; i < 2 * n; ++i) host[i] = i % 17;
  const float own_weights[] = {1, 2, 3, 4};
  float *data, *out, **table;
  CHECK(Malloc(&data, 2 * n * sizeof(float)));
  CHECK(Malloc(&out, (n + 8) * sizeof(float)));
  CHECK(Malloc(&table, 2 * sizeof(float*)));
  float* const rows[] = {data, data + n};
  CHECK(Memcpy(data, host.data(), 2 * n * sizeof(float), GPU(MemcpyHostToDevice)));
  CHECK(Memcpy(table, rows, sizeof(rows), GPU(MemcpyHostToDevice)));
  CHECK(MemcpyToSymbol(weights, own_weights, sizeof(own_weights)));
  clear<<<1, 8>>>(out);
  for (const int length : {n, n, n / 5})
    blend<float><<<(length + THREADS - 1) / THREADS, THREADS>>>({2, table}, out + 8, length, length / 8.0f);
  CHECK(Memcpy(host.data(), out + 8, n * sizeof(float), GPU(MemcpyDeviceToHost)));
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += host[i];
  std::printf("sum %.17g\n", sum);
  std::fflush(stdout);
  if (ending == "forks" && fork() == 0) _exit(0);
  if (ending == "crashes") std::abort();
  if (ending == "hangs") pause();
  return ending == "fails" ? 3 : 0;
}
