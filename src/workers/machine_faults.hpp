// Tells a compile that the machine spoilt from one that the configuration did.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/files.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

/// Not every compiler says so when it runs out of room, so its worker adds this to a failure's log.
inline std::string note_on_full_disk() {
  constexpr std::uintmax_t kLeastRoom = 4 * kMiB;
  std::error_code error;
  const Path folder = std::filesystem::temp_directory_path(error);
  if (!error && std::filesystem::space(folder, error).available >= kLeastRoom) return {};
  return fmt::format("\nerror: the temporary folder (TMPDIR) cannot be used: {}",
                     std::strerror(ENOSPC));
}

/// Throws Error where the log of a failed compile blames the machine. Compilers exit with the same
/// code whatever the cause, so only their words can tell. Words that the source has, as in an
/// #error, say nothing of the machine.
inline void require_healthy_machine(std::string_view log, std::string_view source) {
  std::vector<std::string> symptoms{
      "File size limit exceeded", "out of memory",       "Killed signal terminated program",
      "command: Killed",          "killed by signal 9 ", "died due to signal 9"};
  for (const int code : {ENOSPC, EDQUOT, EFBIG, ENOMEM, EMFILE, EROFS, EIO, EAGAIN})
    symptoms.emplace_back(std::strerror(code));
  std::erase_if(symptoms,
                [&](const std::string& words) { return source.find(words) != source.npos; });
  for (const std::string_view line : split(log, '\n')) {
    if (std::ranges::any_of(
            symptoms, [&](const std::string& words) { return line.find(words) != line.npos; }))
      throw Error(fmt::format(
          "a compile failed because of this machine, and not its configuration: {:.300}. Once that "
          "is mended, the same command goes on from here",
          one_line(line)));
  }
}

}  // namespace hiptune
