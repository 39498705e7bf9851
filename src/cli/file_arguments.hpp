// The files that commands read and write.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "support/file_kinds.hpp"
#include "support/messages.hpp"

namespace hiptune {

/// A folder stands for the results files in it.
inline std::vector<Path> results_files(const std::vector<std::string>& names) {
  std::vector<Path> files;
  for (const std::string& name : names) {
    std::vector<Path> own{name};
    if (std::error_code unreadable; std::filesystem::is_directory(name, unreadable)) {
      own.assign(std::filesystem::directory_iterator(name), {});
      std::erase_if(own, [](const Path& file) {
        const std::string own_name = file.filename();
        return !(own_name.ends_with(".json") || own_name.ends_with(".json.gz")) ||
               !(own_name.starts_with("hiptune_") || own_name.starts_with("clblast_"));
      });
      if (own.empty())
        throw InputError(fmt::format("{}: it holds no hiptune_*.json or clblast_*.json", name));
      std::ranges::sort(own);
    }
    files.insert(files.end(), own.begin(), own.end());
  }
  return files;
}

inline void print(const std::string& text) { write_all(STDOUT_FILENO, text, "the output"); }

inline void write_or_print(const std::optional<Path>& output, FileKind kind,
                           const std::string& text) {
  if (output) {
    require_replaceable(*output, kind);
    replace_file(*output, text);
  } else {
    print(text);
  }
}

}  // namespace hiptune
