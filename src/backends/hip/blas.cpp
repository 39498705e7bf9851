#include "backends/hip/blas.hpp"

#include "backends/hip/blas_dialect.hpp"
#include "backends/hip/library.hpp"

#ifdef HIPTUNE_NVIDIA
#include "backends/hip/cusparse.hpp"
#endif

namespace hiptune {
namespace {

class Blas : public Module {
 public:
  /// `make_sparse` is empty where the vendor has no sparse product that we know.
  Blas(Type type, hipStream_t stream, std::function<Routine()> make_sparse)
      : type_(type),
        make_sparse_(std::move(make_sparse)),
        library_(dialect::library_file()),
        handle_(library_.make(dialect::kCreate, dialect::kDestroy)) {
    call(dialect::kSetStream, stream);
  }

  Function function(const std::string& routine, std::int64_t /*dynamic_shared_bytes*/) override {
    const auto bind = [this](auto method, auto... options) -> Function {
      return [=, this](const Arguments& arguments) {
        (this->*method)({arguments, type_}, options...);
      };
    };
    if (routine == "axpy") return bind(&Blas::axpy);
    if (routine == "dot") return bind(&Blas::dot);
    if (routine == "ger") return bind(&Blas::ger);
    if (routine == "gemv" || routine == "gemv_t") return bind(&Blas::gemv, routine == "gemv_t");
    if (routine == "copy" || routine == "transpose") return bind(&Blas::geam, routine != "copy");
    if (routine == "gemm") return bind(&Blas::gemm);
    if (routine == "spmv" && make_sparse_) {
      if (!sparse_) sparse_ = make_sparse_();
      return std::ref(sparse_);
    }
    throw DeviceError("there is no routine '{}'", routine);
  }

 private:
  template <class... Parameters>
  void call(const std::string& symbol, Parameters... parameters) const {
    library_.call(symbol, handle_.get(), parameters...);
  }

  bool narrow() const { return bytes_of(type_) == 2; }
  int narrow_code() const { return dialect::narrow_code(type_); }
  static int operation(bool transposed) { return dialect::kPlain + (transposed ? 1 : 0); }

  std::string typed(std::string routine) const {
    if (narrow()) throw DeviceError("the library has no {} for {}", routine, name_of(type_));
    if (is_complex(type_) && (routine == "dot" || routine == "ger")) routine += 'u';
    return dialect::symbol("sdcz"[static_cast<int>(type_) - static_cast<int>(Type::float32)],
                           routine);
  }

  void axpy(Reader in) const {
    const int n = in.size();
    const std::string alpha = in.scalar();
    void* const x = in.buffer();
    void* const y = in.buffer();
    if (!narrow()) return call(typed("axpy"), n, alpha.data(), x, 1, y, 1);
    call(dialect::kAxpyEx, n, alpha.data(), dialect::kFloat, x, narrow_code(), 1, y, narrow_code(),
         1, dialect::kFloat);
  }

  void dot(Reader in) const {
    constexpr int kResultOnDevice = 1;
    const int n = in.size();
    void* const x = in.buffer();
    void* const y = in.buffer();
    void* const result = in.buffer();
    call(dialect::kSetPointerMode, kResultOnDevice);
    if (!narrow()) return call(typed("dot"), n, x, 1, y, 1, result);
    call(dialect::kDotEx, n, x, narrow_code(), 1, y, narrow_code(), 1, result, narrow_code(),
         dialect::kFloat);
  }

  void ger(Reader in) const {
    const int m = in.size();
    const int n = in.size();
    const std::string alpha = in.scalar();
    void* const x = in.buffer();
    void* const y = in.buffer();
    call(typed("ger"), m, n, alpha.data(), x, 1, y, 1, in.buffer(), m);
  }

  void gemv(Reader in, bool transposed) const {
    const int m = in.size();
    const int n = in.size();
    const std::string alpha = in.scalar();
    const std::string beta = in.scalar();
    void* const a = in.buffer();
    void* const x = in.buffer();
    call(typed("gemv"), operation(transposed), m, n, alpha.data(), a, m, x, 1, beta.data(),
         in.buffer(), 1);
  }

  void geam(Reader in, bool transposed) const {
    const int m = in.size();
    const int n = in.size();
    const std::string alpha = in.scalar();
    const std::string zero(alpha.size(), '\0');
    void* const from = in.buffer();
    void* const to = in.buffer();
    const int rows = transposed ? n : m;
    call(typed("geam"), operation(transposed), operation(false), rows, transposed ? m : n,
         alpha.data(), from, m, zero.data(), to, rows, to, rows);
  }

  void gemm(Reader in) const {
    const int m = in.size();
    const int n = in.size();
    const int k = in.size();
    const std::string alpha = in.scalar();
    const std::string beta = in.scalar();
    void* const a = in.buffer();
    void* const b = in.buffer();
    void* const c = in.buffer();
    const int lda = in.size_or(m);
    const int ldb = in.size_or(k);
    const int ldc = in.size_or(m);
    const int on_a = operation(in.size_or(0) != 0);
    const int on_b = operation(in.size_or(0) != 0);
    if (!narrow())
      return call(typed("gemm"), on_a, on_b, m, n, k, alpha.data(), a, lda, b, ldb, beta.data(), c,
                  ldc);
    std::apply(
        [&](auto... rest) {
          call(dialect::kGemmEx, on_a, on_b, m, n, k, alpha.data(), a, narrow_code(), lda, b,
               narrow_code(), ldb, beta.data(), c, narrow_code(), ldc, rest...);
        },
        dialect::rest_of_gemm_ex(c, narrow_code(), ldc));
  }

  Type type_;
  std::function<Routine()> make_sparse_;
  Routine sparse_;
  Library library_;
  std::shared_ptr<void> handle_;
};

}  // namespace

std::unique_ptr<Module> open_blas(Type type, [[maybe_unused]] Device& device, hipStream_t stream) {
  std::function<Routine()> make_sparse;
#ifdef HIPTUNE_NVIDIA
  make_sparse = [=, &device] { return CusparseProduct(type, device, stream); };
#endif
  return std::make_unique<Blas>(type, stream, make_sparse);
}

}  // namespace hiptune
