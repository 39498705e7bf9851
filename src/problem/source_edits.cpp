#include "problem/source_edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/compiler_options.hpp"
#include "source/source_file.hpp"
#include "source/text_edits.hpp"

namespace hiptune {
namespace {

/// Replaces each expression between braces by what `fill` makes of it.
template <class Fill>
std::string with_fields(std::string text, const std::string& where, const Fill& fill) {
  for (std::size_t open = 0; (open = text.find('{', open)) != text.npos;) {
    const std::size_t close = text.find('}', open);
    if (close == text.npos) fail_at(where, "a '{' is never closed");
    const std::string value = fill(Expression(text.substr(open + 1, close - open - 1), where));
    text.replace(open, close + 1 - open, value);
    open += value.size();
  }
  return text;
}

std::string with_line_ends_of(std::string_view file, const std::string& text) {
  const std::size_t end = file.find_first_of("\r\n");
  const std::string_view own =
      end == file.npos ? "\n" : file.substr(end, file.substr(end, 2) == "\r\n" ? 2 : 1);
  return fmt::format("{}", fmt::join(split(text, '\n'), own));
}

std::string_view place_of(const SourceEdit& edit, std::string_view file) {
  std::string_view rest = without_byte_order_mark(file);
  for (std::size_t line = 1; line < edit.line && !rest.empty(); ++line) {
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size() - 1));
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  const std::string old_text = with_line_ends_of(file, edit.old_text);
  if (edit.column > rest.size() || !rest.substr(edit.column - 1).starts_with(old_text))
    throw InputError(fmt::format("{}:{}:{}: an edit expects '{}' here, so the file has changed",
                                 edit.file.string(), edit.line, edit.column,
                                 one_line(edit.old_text)));
  return rest.substr(edit.column - 1, old_text.size());
}

}  // namespace

void validate_edits(ValidatedProblem& problem, const Vocabulary& words) {
  for (SourceEdit& edit : problem.edits) {
    const std::string where =
        fmt::format("{}: edits[{}]", problem.origin.file.string(), &edit - problem.edits.data());
    const auto resolve = [&](Expression& expression) {
      words.resolve_varying(expression, where);
      problem.edit_parameters.insert(expression.names().begin(), expression.names().end());
    };
    resolve(edit.when);
    edit.new_text = with_fields(edit.new_text, where, [&](Expression field) {
      resolve(field);
      return '{' + field.text() + '}';
    });
    edit.file = std::filesystem::weakly_canonical(
        std::filesystem::absolute(problem.origin.file.parent_path() / edit.file));
    place_of(edit, read_bytes(edit.file, kMaxSourceBytes));
  }
}

std::vector<SourceEdit> edits_for(const ValidatedProblem& problem, const Scope& scope) {
  std::vector<SourceEdit> edits;
  for (SourceEdit edit : problem.edits) {
    if (!edit.when.evaluate(scope).truth()) continue;
    edit.new_text = with_fields(edit.new_text, edit.when.where(), [&](const Expression& field) {
      return macro_text(field.evaluate(scope));
    });
    if (edit.new_text != edit.old_text) edits.push_back(std::move(edit));
  }
  return edits;
}

std::map<Path, std::string> edited_files(const std::vector<SourceEdit>& edits) {
  std::map<Path, std::string> files;
  for (const SourceEdit& edit : edits) files.try_emplace(edit.file);
  for (auto& [path, edited] : files) {
    const std::string original = read_bytes(path, kMaxSourceBytes);
    TextEdits changes(original);
    std::vector<std::string_view> taken;
    for (const SourceEdit& edit : edits) {
      if (edit.file != path) continue;
      const std::string_view part = place_of(edit, original);
      if (std::ranges::any_of(taken, [&](std::string_view other) {
            return other.begin() < part.end() && part.begin() < other.end();
          }))
        continue;
      taken.push_back(part);
      changes.replace(part, with_line_ends_of(original, edit.new_text));
    }
    edited = changes.result();
  }
  return files;
}

}  // namespace hiptune
