// Common names for the functions and constants of cuBLAS and rocBLAS, which take the same
// arguments. Neither library uses a reduced precision such as TF32 unless it is asked to.
//
// The structs Float32 to Complex128 hold the routines for one element type each. The 16-bit types
// use the routines that end in "Ex", which take their types as arguments.
#pragma once

#include <string>
#include <tuple>

#include "backends/hip/library.hpp"
#include "backends/hip/runtime.hpp"

#ifdef HIPTUNE_NVIDIA
#include <cublas_v2.h>
#elif __has_include(<rocblas/rocblas.h>)
#include <rocblas/rocblas.h>
#else
#include "backends/hip/rocblas_declarations.hpp"
#endif

namespace hiptune::dialect {

#ifdef HIPTUNE_NVIDIA

inline std::string library_file() { return fmt::format("libcublas.so.{}", CUDA_VERSION / 1000); }

using Handle = cublasHandle_t;
using Operation = cublasOperation_t;
using DataType = cudaDataType;

inline constexpr Operation kNoTranspose = CUBLAS_OP_N;
inline constexpr Operation kTranspose = CUBLAS_OP_T;
inline constexpr DataType kFloat16 = CUDA_R_16F;
inline constexpr DataType kBfloat16 = CUDA_R_16BF;
inline constexpr DataType kFloat32 = CUDA_R_32F;
inline constexpr auto kDevicePointerMode = CUBLAS_POINTER_MODE_DEVICE;

inline constexpr auto kCreate = HIPTUNE_LIBRARY_FUNCTION(cublasCreate);
inline constexpr auto kDestroy = HIPTUNE_LIBRARY_FUNCTION(cublasDestroy);
inline constexpr auto kSetStream = HIPTUNE_LIBRARY_FUNCTION(cublasSetStream);
inline constexpr auto kSetPointerMode = HIPTUNE_LIBRARY_FUNCTION(cublasSetPointerMode);
inline constexpr auto kAxpyEx = HIPTUNE_LIBRARY_FUNCTION(cublasAxpyEx);
inline constexpr auto kDotEx = HIPTUNE_LIBRARY_FUNCTION(cublasDotEx);

/// The header overloads cublasGemmEx with an inline wrapper for old code. The cast below picks the
/// exported function, and fails to compile if the header declares none of this type.
using GemmEx = cublasStatus_t(Handle, Operation, Operation, int m, int n, int k, const void* alpha,
                              const void* a, DataType, int lda, const void* b, DataType, int ldb,
                              const void* beta, void* c, DataType, int ldc, cublasComputeType_t,
                              cublasGemmAlgo_t);
inline constexpr LibraryFunction<
    std::remove_pointer_t<decltype(static_cast<GemmEx*>(cublasGemmEx))>>
    kGemmEx{HIPTUNE_QUOTED(cublasGemmEx)};

/// Returns the arguments that follow `ldc`: the accumulator's type and the algorithm.
inline auto last_gemm_ex_arguments(void* /*c*/, DataType /*type*/, int /*ldc*/) {
  return std::tuple{CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT};
}

struct Float32 {
  using Element = float;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(cublasSaxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(cublasSdot);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(cublasSger);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(cublasSgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(cublasSgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(cublasSgemm);
};

struct Float64 {
  using Element = double;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(cublasDaxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(cublasDdot);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(cublasDger);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(cublasDgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(cublasDgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(cublasDgemm);
};

struct Complex64 {
  using Element = cuComplex;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(cublasCaxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(cublasCdotu);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(cublasCgeru);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(cublasCgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(cublasCgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(cublasCgemm);
};

struct Complex128 {
  using Element = cuDoubleComplex;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(cublasZaxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(cublasZdotu);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(cublasZgeru);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(cublasZgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(cublasZgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(cublasZgemm);
};

#else

/// The name without a number is only in the -dev package. rocBLAS's number has followed ROCm's
/// since 5.6, but Debian pairs later releases of HIP 5 with the earlier rocBLAS.
inline std::string library_file() {
  std::string own = fmt::format("librocblas.so.{}", HIP_VERSION_MAJOR - 2);
  for (const char* name :
       {own.c_str(), HIP_VERSION_MAJOR == 5 ? "librocblas.so.0" : "librocblas.so"}) {
    if (::dlopen(name, RTLD_NOW) != nullptr) return name;
  }
  return own;
}

using Handle = rocblas_handle;
using Operation = rocblas_operation;
using DataType = rocblas_datatype;

inline constexpr Operation kNoTranspose = rocblas_operation_none;
inline constexpr Operation kTranspose = rocblas_operation_transpose;
inline constexpr DataType kFloat16 = rocblas_datatype_f16_r;
inline constexpr DataType kBfloat16 = rocblas_datatype_bf16_r;
inline constexpr DataType kFloat32 = rocblas_datatype_f32_r;
inline constexpr auto kDevicePointerMode = rocblas_pointer_mode_device;

inline constexpr auto kCreate = HIPTUNE_LIBRARY_FUNCTION(rocblas_create_handle);
inline constexpr auto kDestroy = HIPTUNE_LIBRARY_FUNCTION(rocblas_destroy_handle);
inline constexpr auto kSetStream = HIPTUNE_LIBRARY_FUNCTION(rocblas_set_stream);
inline constexpr auto kSetPointerMode = HIPTUNE_LIBRARY_FUNCTION(rocblas_set_pointer_mode);
inline constexpr auto kAxpyEx = HIPTUNE_LIBRARY_FUNCTION(rocblas_axpy_ex);
inline constexpr auto kDotEx = HIPTUNE_LIBRARY_FUNCTION(rocblas_dot_ex);
inline constexpr auto kGemmEx = HIPTUNE_LIBRARY_FUNCTION(rocblas_gemm_ex);

/// Returns the arguments that follow `ldc`: the output D, which is C again, the accumulator's type
/// and the algorithm.
inline auto last_gemm_ex_arguments(void* c, DataType type, int ldc) {
  constexpr int kSolutionIndex = 0;
  return std::tuple{
      c, type, ldc, kFloat32, rocblas_gemm_algo_standard, kSolutionIndex, rocblas_gemm_flags_none};
}

struct Float32 {
  using Element = float;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(rocblas_saxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(rocblas_sdot);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(rocblas_sger);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(rocblas_sgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(rocblas_sgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(rocblas_sgemm);
};

struct Float64 {
  using Element = double;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(rocblas_daxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(rocblas_ddot);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(rocblas_dger);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(rocblas_dgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(rocblas_dgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(rocblas_dgemm);
};

struct Complex64 {
  using Element = rocblas_float_complex;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(rocblas_caxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(rocblas_cdotu);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(rocblas_cgeru);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(rocblas_cgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(rocblas_cgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(rocblas_cgemm);
};

struct Complex128 {
  using Element = rocblas_double_complex;
  static constexpr auto kAxpy = HIPTUNE_LIBRARY_FUNCTION(rocblas_zaxpy);
  static constexpr auto kDot = HIPTUNE_LIBRARY_FUNCTION(rocblas_zdotu);
  static constexpr auto kGer = HIPTUNE_LIBRARY_FUNCTION(rocblas_zgeru);
  static constexpr auto kGemv = HIPTUNE_LIBRARY_FUNCTION(rocblas_zgemv);
  static constexpr auto kGeam = HIPTUNE_LIBRARY_FUNCTION(rocblas_zgeam);
  static constexpr auto kGemm = HIPTUNE_LIBRARY_FUNCTION(rocblas_zgemm);
};

#endif

}  // namespace hiptune::dialect
