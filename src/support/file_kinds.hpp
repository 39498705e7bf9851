// Keeps a command from replacing a file that it did not write.
#pragma once

#include "support/files.hpp"

namespace hiptune {

enum class FileKind { results, journal, trace, report, header, applied_source, patch };

inline constexpr std::string_view kPatchMark = "# Written by hiptune, for `patch -p1`.";

/// Adds the first line, whose checksum shows whether the user has edited the file since.
std::string as_applied_source(const std::string& text);

/// Returns the first few KiB of a file, less a byte order mark and the space around them.
std::string head_of(const Path& path);

/// Judges by the start of the file, so that its size is of no account.
bool is_of_kind(const Path& path, FileKind kind);

/// Throws InputError where the path holds a file that is neither empty nor of this kind.
void require_kind(const Path& path, FileKind kind);

/// Also throws where the file could not be written.
inline void require_replaceable(const Path& path, FileKind kind) {
  require_writable(path);
  require_kind(path, kind);
}

}  // namespace hiptune
