// cuBLAS and rocBLAS take the same arguments under different names and numbers. Neither uses a
// reduced precision such as TF32 unless it is asked to.
#pragma once

#include <cctype>
#include <string>
#include <tuple>

#include "backends/hip/runtime.hpp"
#include "problem/types.hpp"

namespace hiptune::dialect {

#ifdef HIPTUNE_NVIDIA

inline std::string library_file() { return fmt::format("libcublas.so.{}", CUDA_VERSION / 1000); }
inline constexpr auto kCreate = "cublasCreate_v2";
inline constexpr auto kDestroy = "cublasDestroy_v2";
inline constexpr auto kSetStream = "cublasSetStream_v2";
inline constexpr auto kSetPointerMode = "cublasSetPointerMode_v2";
inline constexpr auto kAxpyEx = "cublasAxpyEx";
inline constexpr auto kDotEx = "cublasDotEx";
inline constexpr auto kGemmEx = "cublasGemmEx";
inline constexpr int kPlain = 0;                                              // CUBLAS_OP_N
inline constexpr int kFloat = 0;                                              // CUDA_R_32F
inline int narrow_code(Type type) { return type == Type::float16 ? 2 : 14; }  // CUDA_R_16F, _16BF

inline std::string symbol(char letter, const std::string& routine) {
  return fmt::format("cublas{:c}{}{}", std::toupper(letter), routine,
                     routine == "geam" ? "" : "_v2");
}

inline auto rest_of_gemm_ex(void* /*c*/, int /*code*/, int /*leading*/) {
  return std::tuple{68, -1};  // CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT
}

#else

inline std::string library_file() { return "librocblas.so"; }
inline constexpr auto kCreate = "rocblas_create_handle";
inline constexpr auto kDestroy = "rocblas_destroy_handle";
inline constexpr auto kSetStream = "rocblas_set_stream";
inline constexpr auto kSetPointerMode = "rocblas_set_pointer_mode";
inline constexpr auto kAxpyEx = "rocblas_axpy_ex";
inline constexpr auto kDotEx = "rocblas_dot_ex";
inline constexpr auto kGemmEx = "rocblas_gemm_ex";
inline constexpr int kPlain = 111;  // rocblas_operation_none
inline constexpr int kFloat = 151;  // rocblas_datatype_f32_r
inline int narrow_code(Type type) { return type == Type::float16 ? 150 : 168; }  // f16_r, bf16_r

inline std::string symbol(char letter, const std::string& routine) {
  return fmt::format("rocblas_{}{}", letter, routine);
}

/// C is also the output D; then the type of the sum, and the standard algorithm with no flags.
inline auto rest_of_gemm_ex(void* c, int code, int leading) {
  return std::tuple{c, code, leading, kFloat, 0, 0, 0U};
}

#endif

}  // namespace hiptune::dialect
