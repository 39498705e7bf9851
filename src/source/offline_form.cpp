// Leaves a kernel file as it stands, but for its own values of the parameters. A header is spliced
// in only where such a value stands in it or behind it, and the compiler finds all others.
#include <algorithm>
#include <map>

#include "source/own_values.hpp"
#include "source/source_file.hpp"
#include "source/system_headers.hpp"
#include "source/tokens.hpp"
#include "support/hash.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

class OfflineFitter {
 public:
  OfflineFitter(SourceFile root, const SourceOptions& options)
      : root_(std::move(root)), options_(options) {}

  SourceText run() {
    std::string text = fit(root_).text;
    return {.library_includes = std::move(library_includes_),
            .text = std::move(text),
            .missing_header_checks = std::move(checks_)};
  }

 private:
  struct Fitted {
    std::string text;
    /// Set if a value was taken out of the file, or out of a header that it includes.
    bool changed = false;
  };

  /// A header that includes itself finds an unchanged entry, and keeps its #include.
  const Fitted& fit(const SourceFile& file) {
    const auto [entry, is_new] = fitted_.try_emplace(file);
    if (!is_new) return entry->second;
    const std::string original = file.read(options_);
    const std::string content = without_own_values(original, file.path, options_);
    const std::vector<std::string_view> lines = split(content, '\n');
    const std::vector<bool> is_continued = continued_lines(content);
    Fitted result{line_marker(1, file.path),
                  content != original || file.edited_in(options_) != nullptr};
    bool at_the_top = file == root_;
    bool once = false;
    std::size_t number = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view code = is_continued[i] ? "" : lines[i];
      number = number_after(code, number);
      const std::optional<Include> include = include_on(code);
      if (include && is_library_header(include->name) &&
          !(include->quoted && find_header(*include, file, root_, options_))) {
        if (at_the_top) library_includes_ += fmt::format("#include <{}>\n", include->name);
        if (at_the_top) checks_ += report_if_missing(include->name, number, file.path);
        result.text +=
            at_the_top ? "\n"
                       : shielded(code, options_.parameters) + line_marker(number + 1, file.path);
        continue;
      }
      at_the_top = at_the_top && tokens_of(code).empty();
      if (const auto header =
              include ? find_header(*include, file, root_, options_) : std::nullopt) {
        add_header(*header, result);
        result.text += line_marker(number + 1, file.path);
      } else if (!once && directive(code, "pragma").value_or("").starts_with("once")) {
        once = true;
        root_is_read_once_ = root_is_read_once_ || file == root_;
        result.text += fmt::format("#ifndef HIPTUNE_ONCE_{0}\n#define HIPTUNE_ONCE_{0}\n{1}",
                                   content_hash(original), line_marker(number + 1, file.path));
      } else {
        result.text.append(lines[i]).push_back('\n');
      }
    }
    if (once) result.text += "#endif\n";
    if (result.text.size() > kMaxSourceBytes)
      throw InputError(fmt::format("{}: with its includes it is larger than the limit of {} MiB",
                                   root_.path.string(), kMaxSourceBytes / kMiB));
    return entry->second = std::move(result);
  }

  void add_header(const SourceFile& header, Fitted& includer) {
    if (header == root_ && root_is_read_once_) {
      // The compiler gets a copy of the root, which it would not know for the same file.
      includer.changed = true;
    } else if (const Fitted& own = fit(header); own.changed) {
      includer.text += own.text;
      includer.changed = true;
    } else {
      // The text is compiled in another folder, where a relative name would mean nothing.
      includer.text +=
          fmt::format("#include \"{}\"\n", std::filesystem::absolute(header.path).string());
    }
  }

  SourceFile root_;
  const SourceOptions& options_;
  std::map<SourceFile, Fitted> fitted_;
  std::string library_includes_;
  std::string checks_;
  bool root_is_read_once_ = false;
};

}  // namespace

SourceText offline_form(const SourceFile& root, const SourceOptions& options) {
  return OfflineFitter(root, options).run();
}

}  // namespace hiptune
