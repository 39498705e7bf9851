// A convolution with stride 1 and no padding, as a GEMM whose left matrix is never built.
// Images are [batch][channel][y][x], weights [kernel][channel][y][x], results
// [batch][kernel][y][x]. For one image, m counts the result's pixels, n the kernels, and k the
// weights of one kernel. tiled.hpp has the parameters. KERNEL_H and KERNEL_W are macros so that
// dividing by them is cheap.
#include "gemm/tiled.hpp"

using namespace tiled;

// Gathers slices of the left matrix from an image.
class PatchMover : public Share<TILE_M, false> {
 public:
  __device__ PatchMover(const Real* image, int height, int width, int first_pixel, int pixels)
      : image_(image),
        plane_(static_cast<long long>(height) * width),
        width_(width),
        weight_(across) {
#pragma unroll
    for (int v = 0; v < VECTOR; ++v) {
      // Rows past the edge repeat the last, and are not stored.
      const int pixel = min(first_pixel + along + v, pixels - 1);
      corners_[v] = pixel + pixel / (width - KERNEL_W + 1) * (KERNEL_W - 1);
    }
  }

  __device__ __forceinline__ void fetch(int k_left, Staged& staged) {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const bool exists = across + i * kStep < k_left;
      const unsigned weight = exists ? weight_ + i * kStep : 0;
      const Real* source = image_ + weight / (KERNEL_H * KERNEL_W) * plane_ +
                           (weight / KERNEL_W % KERNEL_H * width_ + weight % KERNEL_W);
      Elements elements;
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        const Real value = source[corners_[v]];
        elements[v] = exists ? value : Real{};
      }
      staged[i] = same_bits<Held>(elements);
    }
    weight_ += TILE_K;
  }

 private:
  const Real* const image_;
  const long long plane_;
  const int width_;
  int weight_;
  int corners_[VECTOR];
};

extern "C" __global__ __launch_bounds__(kThreads, kMinResident) void xconvgemm(
    int channels, int height, int width, int num_kernels, const Real* __restrict__ images,
    const Real* __restrict__ weights, Real* __restrict__ results) {
  const int m = (height - KERNEL_H + 1) * (width - KERNEL_W + 1);
  const int k = channels * KERNEL_H * KERNEL_W;
  const unsigned tiles = ((m - 1) / TILE_M + 1) * ((num_kernels - 1) / TILE_N + 1);
  const long long image = blockIdx.x / tiles;
  const int2 origin = tile_origin(blockIdx.x % tiles, m, num_kernels);
  PatchMover patches(images + image * channels * height * width, height, width, origin.x, m);
  MatrixMover<TILE_N, true> kernels(weights, k, origin.y, num_kernels);
  __shared__ Buffers<PatchMover, decltype(kernels)> buffers;
  multiply(patches, kernels, k, buffers)
      .write(
          Output<Epilogue>({1, 0}, results + image * num_kernels * m, m, m, num_kernels, origin));
}
