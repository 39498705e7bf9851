// The right content of one result on one set of data.
#pragma once

#include "hiptune/verification.hpp"
#include "measure/error_bound.hpp"
#include "measure/guarded_buffer.hpp"

namespace hiptune {

class Answer {
 public:
  /// Takes the buffer's present content as right. The buffer must outlive this, and must start as
  /// it does now whenever it is compared.
  Answer(UtilityKernels& utilities, const GuardedBuffer& buffer);

  const BufferSpec& spec() const { return buffer_->spec(); }
  const Summary& summary() const { return summary_; }
  std::uint64_t components() const { return buffer_->elements().components(); }
  const ResultScale& scale() const { return scale_; }
  const ErrorBound& bound() const { return bound_; }
  /// CLBlast's limit on the mean squared error is absolute, and so suits only the usual data.
  void set_bound(const ErrorBound& bound, std::optional<double> mean_square = std::nullopt);

  /// Returns what the device needs to compare the buffer's present content with this.
  Comparison comparison() const;
  /// Says what is wrong with a component that the device has found.
  std::string explain(std::uint64_t component) const;
  /// Says what is wrong with a content whose every element is within its tolerance.
  std::optional<std::string> judge_averages() const;
  BufferAccuracy accuracy() const;

  /// Frees the values, and keeps what is known about them. Nothing can be compared until retake().
  void release() { values_.reset(); }
  bool is_released() const { return !values_; }
  /// Takes the buffer's present content, which the reference has written once more.
  void retake();
  /// Returns false once a stray write has hit it.
  bool intact() const { return is_released() || checksum() == checksum_; }

 private:
  std::uint64_t checksum() const;
  std::string advice() const;

  UtilityKernels* utilities_;
  const GuardedBuffer* buffer_;
  std::unique_ptr<Allocation> values_;
  Summary summary_;
  ResultScale scale_;
  ErrorBound bound_;
  std::optional<double> mean_square_;
  std::uint64_t checksum_ = 0;
};

}  // namespace hiptune
