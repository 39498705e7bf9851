// The functions of files.hpp that read.
#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <cstring>
#include <memory>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace hiptune {
namespace {

using Chunk = std::array<char, 1 << 16>;
enum class Content { bytes, text };

[[noreturn]] void fail_to_read(const Path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
}

/// Returns the name of the archive or compression that begins like this, or else nothing.
std::string_view packing_of(std::string_view head) {
  constexpr std::size_t kTarMagicAt = 257;
  for (const auto& [offset, magic, name] :
       {std::tuple<std::size_t, std::string_view, const char*>{0, "\x1f\x8b", "gzip"},
        {4, "1AY&SY", "bzip2"},
        {0, "\3757zXZ", "xz"},
        {0, "\x28\xb5\x2f\xfd", "zstd"},
        {0, "\x04\x22\x4d\x18", "lz4"},
        {0, "PK\3\4", "zip"},
        {0, "7z\xbc\xaf", "7z"}}) {
    if (head.substr(std::min(offset, head.size())).starts_with(magic)) return name;
  }
  const bool is_tar = head.substr(std::min(kTarMagicAt, head.size())).starts_with("ustar");
  return is_tar && head.find('\0') < kTarMagicAt ? "tar" : "";
}

void require_text(std::string_view chunk, bool is_first, const Path& path) {
  if (is_first && !packing_of(chunk).empty())
    throw InputError(
        fmt::format("{}: it is packed with {}; unpack it first", path.string(), packing_of(chunk)));
  if (chunk.find('\0') != std::string_view::npos)
    throw InputError(
        fmt::format("{}: not UTF-8 text (UTF-16 or binary?); save it as UTF-8", path.string()));
}

/// `fill` returns how many bytes it has put in a chunk, which is zero at the end.
template <class Fill>
std::string read_chunks(const Path& path, std::size_t limit, Content content, const Fill& fill) {
  const auto require_within_limit = [&](std::uintmax_t size) {
    if (size > limit)
      throw InputError(
          fmt::format("{}: larger than the limit of {} MiB", path.string(), limit / kMiB));
  };
  // A pipe has no size, and a packed file grows, so the loop tests the limit again.
  std::error_code has_no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) require_within_limit(size);
  try {
    std::string bytes;
    Chunk chunk;
    while (const std::size_t count = fill(chunk)) {
      if (content == Content::text) require_text({chunk.data(), count}, bytes.empty(), path);
      require_within_limit(bytes.size() + count);
      if (bytes.empty() && !has_no_size) bytes.reserve(size);
      bytes.append(chunk.data(), count);
    }
    return bytes;
  } catch (const std::bad_alloc&) {
    fail_to_read(path, "it does not fit in this machine's memory");
  }
}

std::string read_plain(const Path& path, std::size_t limit, Content content) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_to_read(path, std::strerror(errno));
  return read_chunks(path, limit, content, [&](Chunk& chunk) {
    for (;;) {
      const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) fail_to_read(path, std::strerror(errno));
    }
  });
}

}  // namespace

std::string with_plain_lines(std::string text) {
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  if (text.find('\r') != std::string::npos) {
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
  }
  return text;
}

std::string read_bytes(const Path& path, std::size_t limit) {
  return read_plain(path, limit, Content::bytes);
}

std::string read_text(const Path& path, std::size_t limit) {
  return with_plain_lines(read_plain(path, limit, Content::text));
}

std::string read_gzip_or_text(const Path& path, std::size_t limit) {
  // zlib passes a file that is not packed through as it is.
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail_to_read(path, std::strerror(errno));
  return with_plain_lines(read_chunks(path, limit, Content::text, [&](Chunk& chunk) {
    const int count = gzread(file.get(), chunk.data(), chunk.size());
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) fail_to_read(path, std::strerror(errno));
    if (status != Z_OK) fail_to_read(path, "its gzip data is damaged or cut short");
    return static_cast<std::size_t>(count);
  }));
}

}  // namespace hiptune
