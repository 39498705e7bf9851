#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "hiptune/results.hpp"
#include "support/clock.hpp"
#include "support/descriptor.hpp"
#include "support/enum_names.hpp"

namespace hiptune {

struct Span {
  Activity activity = Activity::wait;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// Where timers put their spans.
class SpanSink {
 public:
  virtual ~SpanSink() = default;
  virtual void record(const Span& span) = 0;
};

/// Collects a worker's spans until its next reply.
class SpanList : public SpanSink {
 public:
  void record(const Span& span) override { spans_.push_back(span); }
  std::vector<Span> take() { return std::exchange(spans_, {}); }

 private:
  std::vector<Span> spans_;
};

/// Adds up spans, and writes them to a file if one is given.
class Trace : public SpanSink {
 public:
  /// `file` is empty for none and "-" for stderr. A name that ends in .json gets a Chrome trace.
  explicit Trace(const std::string& file = {}, std::size_t buffer_bytes = std::size_t{1} << 20);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  /// From now on the spans also go to `whole`, which several threads' traces may share.
  void pass_on_to(Trace& whole);
  /// Track 0 is the coordinator's.
  int add_track(std::string_view name);
  void record(const Span& span) override { record(span, coordinator_track_); }
  void record(const Span& span, int track);
  SecondsByActivity totals() {
    const std::scoped_lock lock(mutex_);
    return totals_;
  }

  /// Ends the file. A failed write is thrown here and not earlier, so that it costs no tuning.
  void close();

 private:
  void flush();

  std::mutex mutex_;
  Trace* whole_ = nullptr;
  int coordinator_track_ = 0;
  std::string name_;
  Descriptor file_;
  bool chrome_;
  std::size_t buffer_bytes_;
  std::string buffer_;
  std::string failure_;
  int tracks_ = 0;
  SecondsByActivity totals_{};
};

class ScopedTimer {
 public:
  ScopedTimer(SpanSink& sink, Activity activity) : sink_(sink), span_{activity, now_ns(), 0} {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() {
    span_.end_ns = now_ns();
    sink_.record(span_);
  }

 private:
  static std::int64_t now_ns() {
    return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  }

  SpanSink& sink_;
  Span span_;
};

}  // namespace hiptune
