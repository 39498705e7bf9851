#include "problem/source.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "support/embedded.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxSourceBytes = 16 * kMiB;

/// What follows `#name` on the line, if it is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  if (!line.starts_with(name)) return std::nullopt;
  return trimmed(line.substr(name.size()));
}

std::optional<std::string_view> quoted_include(std::string_view line) {
  const std::string_view rest = directive(line, "include").value_or("");
  const std::size_t end = rest.find('"', 1);
  if (!rest.starts_with('"') || end == std::string_view::npos) return std::nullopt;
  return rest.substr(1, end - 1);
}

bool ends_in_block_comment(std::string_view line, bool inside) {
  bool in_text = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (inside || !in_text) {
      if (!inside && pair == "//") break;
      if (pair == (inside ? "*/" : "/*")) {
        inside = !inside;
        ++i;
        continue;
      }
    }
    if (!inside && line[i] == '\\') ++i;
    if (!inside && pair[0] == '"') in_text = !in_text;
  }
  return inside;
}

std::string text_without_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

/// Makes the compiler's messages name the user's file and line.
std::string line_marker(std::size_t line, const Path& path) {
  std::string name = one_line(path.filename().string());
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

class Splicer {
 public:
  Splicer(Path root, Storage storage) : root_(std::move(root)), storage_(storage) {}

  std::string run() {
    splice(root_.lexically_normal());
    return std::move(text_);
  }

 private:
  std::string read(const Path& path) const {
    if (storage_ == Storage::embedded) return std::string(embedded_files().at(path.string()));
    return read_text(path, kMaxSourceBytes);
  }

  std::optional<Path> find(std::string_view name, const Path& includer) const {
    for (const Path& folder : {includer.parent_path(), root_.parent_path()}) {
      const Path path = (folder / name).lexically_normal();
      std::error_code error;
      if (storage_ == Storage::embedded ? embedded_files().contains(path.string())
                                        : std::filesystem::is_regular_file(path, error)) {
        return path;
      }
    }
    return std::nullopt;
  }

  void splice(const Path& path) {
    if (std::find(open_.begin(), open_.end(), path) != open_.end()) return;
    open_.push_back(path);
    const std::string content = read(path);
    text_ += line_marker(1, path);
    bool guarded = false;
    bool in_comment = false;
    std::size_t number = 0;
    for (std::string_view line : split(content, '\n')) {
      ++number;
      if (line.ends_with('\r')) line.remove_suffix(1);
      const auto name = in_comment ? std::nullopt : quoted_include(line);
      // An include that is not found is left to the compiler: it may lie in a dead #if.
      if (const auto header = name ? find(*name, path) : std::nullopt) {
        splice(*header);
        text_ += line_marker(number + 1, path);
      } else if (!in_comment && !guarded &&
                 directive(line, "pragma").value_or("").starts_with("once")) {
        guarded = true;
        // By content, so that it holds across sources that are put together later.
        const std::string guard = content_hash(text_without_returns(content));
        text_ += fmt::format("#ifndef HIPTUNE_ONCE_{0}\n#define HIPTUNE_ONCE_{0}\n{1}", guard,
                             line_marker(number + 1, path));
      } else {
        text_.append(line).push_back('\n');
        in_comment = ends_in_block_comment(line, in_comment);
      }
    }
    if (guarded) text_ += "#endif\n";
    if (text_.size() > kMaxSourceBytes) {
      throw InputError("{}: with its includes it is larger than the limit of {} MiB",
                       root_.string(), kMaxSourceBytes / kMiB);
    }
    open_.pop_back();
  }

  Path root_;
  Storage storage_;
  std::string text_;
  std::vector<Path> open_;
};

}  // namespace

Source load_source(const Path& path, Storage storage) { return {Splicer(path, storage).run()}; }

}  // namespace hiptune
