#pragma once

#include <cmath>

#include "backends/hip/library.hpp"
#include "support/clock.hpp"

namespace hiptune {

/// cuSPARSE's product of a CSR matrix, with indices of 32 bits from 0, and a vector. The first call
/// prepares both of its algorithms, and chooses the faster.
class CusparseProduct {
 public:
  CusparseProduct(Type type, Device& device, void* stream)
      : type_(type),
        device_(&device),
        library_("libcusparse.so.12"),
        handle_(library_.make("cusparseCreate", "cusparseDestroy")) {
    library_.call("cusparseSetStream", handle_.get(), stream);
  }

  void operator()(const Arguments& arguments) {
    if (arguments != prepared_for_) prepare(arguments);
    step("cusparseSpMV", plan_, y_.get(), plan_.buffer->address());
  }

 private:
  struct Plan {
    int algorithm = 0;
    std::shared_ptr<void> matrix;
    std::shared_ptr<Allocation> buffer;
  };

  /// CUDA_R_32F, CUDA_R_64F, CUDA_C_32F or CUDA_C_64F.
  int type_code() const {
    return (is_complex(type_) ? 4 : 0) + (component_of(type_) == Type::float64 ? 1 : 0);
  }

  std::shared_ptr<void> vector(std::int64_t count, void* values) const {
    return library_.make("cusparseCreateDnVec", "cusparseDestroyDnVec", count, values, type_code());
  }

  void step(const std::string& symbol, const Plan& plan, void* y, void* last) const {
    library_.call(symbol, handle_.get(), 0, alpha_.data(), plan.matrix.get(), x_.get(),
                  beta_.data(), y, type_code(), plan.algorithm, last);
  }

  double milliseconds_of(const Plan& plan, void* y) const {
    constexpr int kRuns = 20;
    step("cusparseSpMV", plan, y, plan.buffer->address());
    device_->synchronize();
    const Clock::time_point start = Clock::now();
    for (int run = 0; run < kRuns; ++run) step("cusparseSpMV", plan, y, plan.buffer->address());
    device_->synchronize();
    return milliseconds_since(start);
  }

  void prepare(const Arguments& arguments) {
    constexpr int kIndex32 = 2;
    constexpr std::array kCsrAlgorithms{2, 3};
    Reader in(arguments, type_);
    const std::array<std::int64_t, 3> sizes{in.size(), in.size(), in.size()};
    alpha_ = in.scalar();
    beta_ = in.scalar();
    const std::array arrays{in.buffer(), in.buffer(), in.buffer()};
    x_ = vector(sizes[1], in.buffer());
    y_ = vector(sizes[0], in.buffer());
    const auto scratch = device_->allocate(sizes[0] * bytes_of(type_));
    const std::shared_ptr<void> other_y = vector(sizes[0], scratch->address());
    double least = HUGE_VAL;
    for (const int algorithm : kCsrAlgorithms) {
      Plan plan{algorithm, library_.make("cusparseCreateCsr", "cusparseDestroySpMat", sizes[0],
                                         sizes[1], sizes[2], arrays[0], arrays[1], arrays[2],
                                         kIndex32, kIndex32, 0, type_code())};
      std::size_t bytes = 0;
      step("cusparseSpMV_bufferSize", plan, y_.get(), &bytes);
      plan.buffer = device_->allocate(bytes + 1);
      step("cusparseSpMV_preprocess", plan, y_.get(), plan.buffer->address());
      const double ms = milliseconds_of(plan, other_y.get());
      if (ms < least) plan_ = plan;
      least = std::min(least, ms);
    }
    prepared_for_ = arguments;
  }

  Type type_;
  Device* device_;
  Library library_;
  std::shared_ptr<void> handle_;
  Arguments prepared_for_;
  std::string alpha_;
  std::string beta_;
  std::shared_ptr<void> x_;
  std::shared_ptr<void> y_;
  Plan plan_;
};

}  // namespace hiptune
