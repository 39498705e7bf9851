#include "support/trace.hpp"

#include <fcntl.h>
#include <fmt/compile.h>

#include <cstring>

#include "support/file_kinds.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kLongestRecord = 160;

Descriptor open_trace(const std::string& name) {
  if (name.empty()) return Descriptor();
  if (name != "-") require_kind(name, FileKind::trace);
  Descriptor file(name == "-"
                      ? ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw InputError(fmt::format("cannot write {}: {}", name, std::strerror(errno)));
  return file;
}

/// Writes `count / kUnit` with all its decimals. A double, or padding with zeros, would cost more
/// than all the rest of a record.
template <std::uint64_t kUnit>
char* write_decimal(char* out, std::uint64_t count) {
  char* const point = fmt::format_to(out, FMT_COMPILE("{}"), count / kUnit);
  char* const end = fmt::format_to(point, FMT_COMPILE("{}"), kUnit + count % kUnit);
  *point = '.';
  return end;
}

char* write_text(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

}  // namespace

Trace::Trace(const std::string& file, std::size_t buffer_bytes)
    : name_(file),
      file_(open_trace(file)),
      chrome_(lower_case(file).ends_with(".json")),
      buffer_bytes_(buffer_bytes) {
  if (file_) buffer_.reserve(buffer_bytes);
  add_track("coordinator");
}

Trace::~Trace() {
  try {
    close();
  } catch (const std::exception&) {
    // Only reached while another error is on its way to the user.
  }
}

void Trace::pass_on_to(Trace& whole) {
  whole_ = &whole;
  coordinator_track_ = whole.add_track("coordinator");
}

int Trace::add_track(std::string_view name) {
  if (whole_ != nullptr) return whole_->add_track(name);
  const std::scoped_lock lock(mutex_);
  if (file_ && chrome_) {
    buffer_ += fmt::format(
        R"({}{{"name":"thread_name","ph":"M","pid":1,"tid":{},"args":{{"name":"{}"}}}})",
        tracks_ == 0 ? "[\n" : ",\n", tracks_, name);
  }
  return tracks_++;
}

void Trace::record(const Span& span, int track) {
  if (whole_ != nullptr) whole_->record(span, track);
  const std::scoped_lock lock(mutex_);
  const std::int64_t ns = span.end_ns - span.start_ns;
  totals_[static_cast<std::size_t>(span.activity)] += 1e-9 * static_cast<double>(ns);
  if (!file_) return;
  std::array<char, kLongestRecord> line;
  char* end = write_text(line.data(), chrome_ ? ",\n{\"name\":\"" : "TIMING:");
  end = write_text(end, name_of(span.activity));
  if (chrome_) {
    end = fmt::format_to(write_text(end, R"(","ph":"X","pid":1,"tid":)"), FMT_COMPILE("{}"), track);
    end = write_decimal<1000>(write_text(end, R"(,"ts":)"), span.start_ns);
    end = write_text(write_decimal<1000>(write_text(end, R"(,"dur":)"), ns), "}");
  } else {
    end = write_text(write_decimal<1'000'000>(write_text(end, ":"), ns), "\n");
  }
  buffer_.append(line.data(), end - line.data());
  if (buffer_.size() + kLongestRecord > buffer_bytes_) flush();
}

void Trace::flush() {
  try {
    write_all(file_.get(), buffer_, name_);
  } catch (const Error& error) {
    failure_ = error.what();
  }
  buffer_.clear();
}

void Trace::close() {
  if (!file_) return;
  if (chrome_) buffer_ += "\n]\n";
  flush();
  file_ = Descriptor();
  if (!failure_.empty()) throw Error(failure_);
}

}  // namespace hiptune
