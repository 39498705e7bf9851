// Preloaded into a user's build, this library notes the command line of each compiler.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "record/launch_log.hpp"
#include "support/descriptor.hpp"

namespace {

/// glibc passes a program's arguments to the constructors of its libraries.
[[gnu::constructor]] void note_command(int count, char** words) {
  const char* const folder = std::getenv(hiptune::record::kFolderVariable);
  if (folder == nullptr || count < 2) return;
  const std::string name = std::filesystem::path(words[0]).filename();
  if (name != "nvcc" && name != "cc" && name.find("clang") == name.npos &&
      name.find("++") == name.npos && name.find("gcc") == name.npos)
    return;
  std::error_code gone;
  const nlohmann::json entry{{"directory", std::filesystem::current_path(gone)},
                             {"arguments", std::vector<std::string>(words, words + count)}};
  const std::string line =
      entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  const hiptune::Descriptor log(::open((std::string(folder) + "/log/commands").c_str(),
                                       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
                                       S_IRUSR | S_IWUSR));
  // A failure must not stop the build, and shows later as a source that is unknown.
  std::ignore = ::write(log.get(), line.data(), line.size());
}

}  // namespace
