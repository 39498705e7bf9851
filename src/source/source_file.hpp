// A file of a kernel's source, and how its includes are found.
#pragma once

#include "source/directives.hpp"
#include "source/source.hpp"
#include "support/embedded.hpp"

namespace hiptune {

inline constexpr std::size_t kMaxSourceBytes = 16 * kMiB;

struct SourceFile {
  Path path;
  Storage storage;
  /// The content of a file that exists only in memory.
  const std::string* text = nullptr;

  auto operator<=>(const SourceFile&) const = default;

  bool exists() const {
    std::error_code error;
    return storage == Storage::embedded ? embedded_files().contains(path.string())
                                        : std::filesystem::is_regular_file(path, error);
  }

  const std::string* edited_in(const SourceOptions& options) const {
    if (options.edited_files.empty() || storage != Storage::disk) return nullptr;
    const auto found = options.edited_files.find(
        std::filesystem::weakly_canonical(std::filesystem::absolute(path)));
    return found == options.edited_files.end() ? nullptr : &found->second;
  }

  std::string read(const SourceOptions& options) const {
    if (const std::string* const edited = edited_in(options)) return with_plain_lines(*edited);
    if (text != nullptr) return *text;
    if (storage == Storage::embedded) return std::string(embedded_files().at(path.string()));
    return read_text(path, kMaxSourceBytes);
  }
};

/// A quoted name is first looked for beside the file that includes it, and beside the kernel's
/// file.
inline std::optional<SourceFile> find_header(const Include& include, const SourceFile& includer,
                                             const SourceFile& root, const SourceOptions& options) {
  std::vector<SourceFile> folders;
  if (include.quoted)
    folders = {{includer.path.parent_path(), includer.storage},
               {root.path.parent_path(), root.storage}};
  // A source that is only text has no folder, and the current one may change.
  std::erase_if(folders, [&](const SourceFile& folder) {
    return root.text != nullptr && folder.path == root.path.parent_path();
  });
  for (const Path& folder : options.include_paths) folders.push_back({folder, Storage::disk});
  for (const SourceFile& folder : folders) {
    SourceFile file{(folder.path / include.name).lexically_normal(), folder.storage};
    if (file.exists()) return file;
  }
  return std::nullopt;
}

/// Fills the run-time form of `source`. Throws InputError where that would be too large.
void make_runtime_form(const SourceFile& root, const SourceOptions& options, Source& source);
SourceText offline_form(const SourceFile& root, const SourceOptions& options);

}  // namespace hiptune
