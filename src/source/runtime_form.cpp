// Splices a kernel file and its headers into one text. That text is then all that a run-time
// compiler, a cache key or a worker on another machine needs.
#include <algorithm>
#include <set>

#include "source/own_values.hpp"
#include "source/source_file.hpp"
#include "source/system_headers.hpp"
#include "source/tokens.hpp"
#include "support/hash.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

/// Returns whether one `#ifndef X`, `#define X` and `#endif` enclose the whole file.
bool has_include_guard(const std::string& content) {
  std::vector<std::string_view> tokens = tokens_of(content);
  std::erase_if(tokens,
                [](std::string_view token) { return directive(token, "pragma").has_value(); });
  if (tokens.size() < 3) return false;
  const std::vector<std::string_view> tested =
      tokens_of(directive(tokens[0], "ifndef").value_or(""));
  const std::vector<std::string_view> defined =
      tokens_of(directive(tokens[1], "define").value_or(""));
  if (tested.empty() || defined.empty() || tested[0] != defined[0]) return false;
  int depth = 0;
  for (const std::string_view& token : tokens) {
    if (directive(token, "if")) ++depth;
    if (depth == 1 && directive(token, "el")) return false;
    if (directive(token, "endif") && --depth == 0) return &token == &tokens.back();
  }
  return false;
}

class Splicer {
 public:
  Splicer(SourceFile root, const SourceOptions& options, Source& source)
      : root_(std::move(root)),
        options_(options),
        source_(source),
        hidden_macros_(options.parameters) {
    hidden_macros_.insert(hidden_macros_.end(), kOwnMacros.begin(), kOwnMacros.end());
  }

  void run() {
    splice(root_);
    source_.runtime.text = std::exchange(text_, {});
    if (root_.storage == Storage::disk) splice({kImplicitHeader, Storage::embedded});
    // The headers that an excerpt leaves out may have included these.
    if (!options_.excerpt_roots.empty())
      stand_ins_.insert({*stand_in_for("cstdint"), *stand_in_for("limits")});
    for (const Path& header : stand_ins_) splice({header, Storage::embedded});
    source_.stand_ins = std::move(text_);
  }

 private:
  void splice(const SourceFile& file) {
    const auto has_it = [&](const std::set<SourceFile>& branch) { return branch.contains(file); };
    if (std::ranges::count(open_, file) > 0 || std::ranges::any_of(included_once_, has_it)) return;
    open_.push_back(file);
    const bool is_users = file.storage == Storage::disk;
    const std::string original = file.read(options_);
    if (file.storage == root_.storage) source_.hash = content_hash(source_.hash + original);
    if (is_users) add_own_values(original, options_.parameters, source_.own_values);
    const std::string content =
        is_users ? without_own_values(original, file.path, options_) : original;
    const std::vector<std::string_view> lines = split(content, '\n');
    const std::vector<bool> is_continued = continued_lines(content);
    // The guard's own #if is no branch, since the file's first inclusion always takes it.
    const bool guarded = is_users && has_include_guard(content);
    if (guarded) included_once_.back().insert(file);
    int depth = guarded ? -1 : 0;
    bool once = false;
    text_ += line_marker(1, file.path);
    std::size_t number = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = lines[i];
      const std::string_view code = is_continued[i] ? "" : line;
      number = number_after(code, number);
      if (directive(code, "include")) {
        include(file, line, number);
      } else if (!once && directive(code, "pragma").value_or("").starts_with("once")) {
        once = true;
        if (is_users) included_once_.back().insert(file);
        // The guard is named by content, so that it holds across sources that are joined later.
        text_ += fmt::format("#ifndef HIPTUNE_ONCE_{0}\n#define HIPTUNE_ONCE_{0}\n{1}",
                             content_hash(original), line_marker(number + 1, file.path));
      } else {
        follow_branches(code, depth);
        at_the_top_ = at_the_top_ && tokens_of(code).empty();
        text_.append(line).push_back('\n');
      }
    }
    if (once) text_ += "#endif\n";
    if (text_.size() > kMaxSourceBytes)
      throw InputError(fmt::format("{}: with its includes it is larger than the limit of {} MiB",
                                   root_.path.string(), kMaxSourceBytes / kMiB));
    open_.pop_back();
  }

  void include(const SourceFile& file, std::string_view line, std::size_t number) {
    const std::string next_marker = line_marker(number + 1, file.path);
    const std::optional<Include> include = include_on(line);
    // A library such as PyTorch or CUTLASS is the compiler's to read, even where we could find it.
    const bool is_of_library = include && !include->quoted && file.storage == Storage::disk &&
                               include->name.find('/') != std::string_view::npos &&
                               is_library_header(include->name);
    if (const auto header = include && !is_of_library ? find_header(*include, file, root_, options_)
                                                      : std::nullopt) {
      splice(*header);
      text_ += next_marker;
    } else if (file.storage == Storage::embedded) {
      text_.append(line).push_back('\n');
    } else if (const auto stand_in = include ? stand_in_for(include->name) : std::nullopt) {
      stand_ins_.insert(*stand_in);
      text_ += '\n';
    } else if (include && is_library_header(include->name)) {
      source_.includes_libraries = true;
      if (at_the_top_) {
        source_.runtime.library_includes += fmt::format("#include <{}>\n", include->name);
        source_.runtime.missing_header_checks +=
            report_if_missing(include->name, number, file.path);
      }
      text_ += at_the_top_ ? "\n" : shielded(line, hidden_macros_) + next_marker;
    } else {
      // The compiler gets this include. It may lie in a dead #if, or in a folder that we do not
      // know.
      source_.includes_unknown_headers = true;
      at_the_top_ = false;
      text_.append(line).push_back('\n');
    }
  }

  /// A header that was spliced into one branch of an #if must be spliced again outside it.
  void follow_branches(std::string_view line, int& depth) {
    if (directive(line, "if")) {
      if (++depth > 0) included_once_.emplace_back();
    } else if (directive(line, "el") && depth > 0) {
      included_once_.back().clear();
    } else if (directive(line, "endif") && depth > 0) {
      --depth;
      included_once_.pop_back();
    }
  }

  SourceFile root_;
  const SourceOptions& options_;
  Source& source_;
  std::vector<std::string> hidden_macros_;
  std::string text_;
  std::vector<SourceFile> open_;
  /// For each open branch, this has the headers in it that guard against a second inclusion.
  std::vector<std::set<SourceFile>> included_once_{1};
  std::set<Path> stand_ins_;
  /// Set if nothing but includes has come so far.
  bool at_the_top_ = true;
};

}  // namespace

void make_runtime_form(const SourceFile& root, const SourceOptions& options, Source& source) {
  Splicer(root, options, source).run();
}

}  // namespace hiptune
