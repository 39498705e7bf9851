#include "record/working_copy.hpp"

#include "record/program_run.hpp"
#include "support/messages.hpp"

namespace hiptune::record {

namespace fs = std::filesystem;

WorkingCopy::WorkingCopy(const Path& original, const Path& root)
    : original_(fs::canonical(original)),
      root_(fs::weakly_canonical(root)),
      path_(root_ / original_.relative_path()) {
  fs::create_directories(path_);
  for (Path folder = original_; folder.has_relative_path();) {
    folder = folder.parent_path();
    std::error_code unreadable;
    for (const Path& sibling : fs::directory_iterator(folder, unreadable)) {
      if (const Path link = root_ / sibling.relative_path(); !fs::exists(link))
        fs::create_symlink(sibling, link);
    }
  }
  copy(original_, path_, false);
  set_files({});
}

void WorkingCopy::copy(const Path& from, const Path& to, bool is_cmake_tree) {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 30;
  constexpr std::uintmax_t kLongestText = 64 * kMiB;
  is_cmake_tree = is_cmake_tree || fs::exists(from / "CMakeCache.txt");
  for (const fs::directory_entry& entry :
       fs::directory_iterator(from, fs::directory_options::skip_permission_denied)) {
    const Path own = to / entry.path().filename();
    if (entry.is_symlink()) {
      fs::create_symlink(moved(fs::read_symlink(entry)), own);
    } else if (own.filename() == ".git") {
      fs::create_symlink(entry, own);
    } else if (entry.is_directory() && entry.path() != root_.parent_path()) {
      fs::create_directory(own);
      copy(entry, own, is_cmake_tree);
    } else if (entry.is_regular_file()) {
      bytes_ += entry.file_size();
      if (bytes_ > kMostBytes)
        throw InputError(fmt::format(
            "{} holds over 16 GiB, which is too much to copy; use `record`, `tune` and `apply`",
            original_.string()));
      fs::copy_file(entry, own);
      // These name the original by its full path, and would build there.
      const bool may_name_it = !is_source_file(own) &&
                               (is_cmake_tree || own.filename() == "compile_commands.json") &&
                               entry.file_size() < kLongestText;
      if (const std::string text = may_name_it ? read_bytes(own, kLongestText) : "";
          text.find('\0') == text.npos && moved(text) != text)
        replace_file(own, moved(text), Durability::survives_kill);
      fs::last_write_time(own, entry.last_write_time());
      if (is_source_file(own)) sources_.push_back(own);
    }
  }
}

std::string WorkingCopy::moved(std::string text) const {
  const std::string& from = original_.native();
  const auto is_of_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                std::string_view("_-.").find(text[at]) != text.npos);
  };
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += from.size()) {
    const bool follows_flag = at >= 2 && text[at - 2] == '-';
    if (is_of_name(at + from.size()) || (at > 0 && is_of_name(at - 1) && !follows_flag)) continue;
    result.append(text, done, at - done).append(root_.native());
    done = at;
  }
  return result.append(text, done);
}

ProgramCommand WorkingCopy::moved(ProgramCommand command) const {
  for (std::string& argument : command.arguments) argument = moved(argument);
  command.build = moved(command.build);
  command.compile_commands = moved(command.compile_commands.native());
  return command;
}

void WorkingCopy::set_files(const std::map<Path, std::string>& changed) {
  for (const auto& [file, text] : changed)
    first_contents_.try_emplace(file, read_bytes(file, SIZE_MAX));
  for (const auto& [file, text] : first_contents_)
    replace_file(file, changed.contains(file) ? changed.at(file) : text, Durability::survives_kill);
  // A build need not know which sources include a header.
  std::error_code removed;
  for (const Path& source : sources_)
    fs::last_write_time(source, fs::file_time_type::clock::now(), removed);
}

}  // namespace hiptune::record
