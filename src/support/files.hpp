#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace hiptune {

using Path = std::filesystem::path;

inline constexpr std::size_t kMiB = std::size_t{1} << 20;

/// Throws InputError where the file is unreadable or longer than `limit` bytes.
std::string read_bytes(const Path& path, std::size_t limit);

/// Returns the text less any byte order mark, and with LF for CRLF and CR.
std::string with_plain_lines(std::string text);
/// Reads UTF-8 text, with plain lines.
std::string read_text(const Path& path, std::size_t limit);

/// Does the same for a file that may be packed with gzip. The limit holds for the unpacked text.
std::string read_gzip_or_text(const Path& path, std::size_t limit);

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Writes all of `bytes`, or throws an Error that names `what`.
void write_all(int descriptor, std::string_view bytes, std::string_view what);

enum class Durability { survives_power_loss, survives_kill };

/// A reader sees the old file or the new one, never a part. The file keeps its mode.
void replace_file(const Path& path, std::string_view bytes,
                  Durability durability = Durability::survives_power_loss);

/// Throws InputError unless replace_file could create this file.
void require_writable(const Path& path);

/// A new folder under the system's temporary one, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace hiptune
