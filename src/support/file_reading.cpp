// The functions of files.hpp that read.
#include <fmt/format.h>

#include <fcntl.h>
#include <magic.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <cstring>
#include <memory>

#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using Chunk = std::array<char, 1 << 16>;
enum class Content { bytes, text };

[[noreturn]] void fail_to_read(const Path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
}

void require_text(std::string_view chunk, const Path& path) {
  if (chunk.find('\0') == chunk.npos) return;
  const std::unique_ptr<magic_set, decltype(&magic_close)> magic(magic_open(MAGIC_NONE),
                                                                 magic_close);
  const char* const kind = magic_load(magic.get(), nullptr) == 0
                               ? magic_buffer(magic.get(), chunk.data(), chunk.size())
                               : nullptr;
  throw InputError(fmt::format("{}: not UTF-8 text, but {:.60}; unpack it, or save it as UTF-8",
                               path.string(), one_line(kind != nullptr ? kind : "data")));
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
      if (content == Content::text) require_text({chunk.data(), count}, path);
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
