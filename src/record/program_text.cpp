#include "record/program_text.hpp"

#include <algorithm>

#include "source/source_file.hpp"
#include "source/system_headers.hpp"

namespace hiptune::record {
namespace {

bool is_opener(std::string_view token) { return token == "(" || token == "[" || token == "{"; }

/// Returns the tokens up to the first comma or semicolon in no bracket, or to a closing bracket.
Tokens first_expression(Tokens tokens) {
  std::size_t at = 0;
  while (at < tokens.size() && tokens[at].find_first_of(",;)}") != 0)
    at = (is_opener(tokens[at]) ? closer_of(tokens, at) : at) + 1;
  return tokens.first(std::min(at, tokens.size()));
}

}  // namespace

std::vector<Tokens> arguments_in(Tokens tokens) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    parts.push_back(first_expression(tokens));
    tokens = tokens.subspan(std::min(parts.back().size() + 1, tokens.size()));
  }
  return parts;
}

void ProgramText::add_unit(const Path& source, const BuildFlags& flags) {
  for (const std::string& option : flags.options) {
    if (option.starts_with("-D")) macros_of_flags_.insert(option.substr(2, option.find('=') - 2));
  }
  for (const Path& header : flags.forced_includes) add_file(header, source, flags);
  add_file(source, source, flags);
}

void ProgramText::add_file(const Path& path, const Path& unit, const BuildFlags& flags) {
  const auto [entry, is_new] =
      files_.try_emplace(std::filesystem::weakly_canonical(std::filesystem::absolute(path)));
  File& file = entry->second;
  if (is_new) {
    file.path = entry->first;
    file.text = read_text(path, kMaxSourceBytes);
    file.tokens = tokens_of(file.text);
    index(file);
  }
  if (std::ranges::count(file.units, unit) > 0) return;
  file.units.push_back(unit);
  for (const std::string_view token : file.tokens) {
    const std::optional<Include> include = is_directive(token) ? include_on(token) : std::nullopt;
    if (!include || (!include->quoted && is_library_header(include->name))) continue;
    if (const auto header = find_header(*include, {file.path, Storage::disk}, {unit, Storage::disk},
                                        {.include_paths = flags.include_paths}))
      add_file(header->path, unit, flags);
  }
}

void ProgramText::index(const File& file) {
  const Tokens tokens = file.tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (is_directive(tokens[at])) index_directive(tokens[at]);
    if (is_identifier(tokens[at])) mentions_.emplace(tokens[at], Mention{tokens, at});
  }
  index_variables(tokens);
  for (const auto& [own, scope] : declarations_of(tokens)) {
    const std::size_t open = parameter_list_of(own);
    const Tokens head =
        own.first(std::ranges::find_if(own, [](auto word) { return word == "=" || word == "{"; }) -
                  own.begin());
    if (open < own.size() && own.back() == "}") {
      functions_.push_back({own[open - 1], own,
                            own.subspan(std::min(closer_of(own, open) + 1, own.size())),
                            mentions(own.first(open), "__global__")});
    } else if (open == own.size() && !mentions(head, "constexpr") &&
               (mentions(head, "__constant__") || mentions(head, "__device__"))) {
      for (const Tokens declarator : split_at_commas(own))
        variables_.insert(scope + std::string(declared_name(declarator)));
    }
  }
}

void ProgramText::index_directive(std::string_view token) {
  std::vector<std::string_view>& words = directives_.emplace_back();
  for (const std::string_view piece : split(token, '#'))
    std::ranges::copy(tokens_of(piece), std::back_inserter(words));
  std::erase(words, "\\");
  if (words.size() < 2 || words[0] == "ifndef" || words[0] == "ifdef" || words[0] == "include")
    return;
  for (std::size_t at = 1; at < words.size(); ++at)
    mentions_.emplace(words[at], Mention{words, at});
  if (words[0] == "define")
    definitions_.push_back({.name = words[1],
                            .value = Tokens(words).subspan(2),
                            .takes_arguments = words.size() > 2 && words[2] == "(" &&
                                               words[2].begin() == words[1].end()});
}

void ProgramText::index_variables(Tokens tokens) {
  std::vector<std::string_view> scopes{{}};
  std::string_view type;
  for (std::size_t at = 1; at + 2 < tokens.size(); ++at) {
    const Mention name{tokens, at};
    if (name[0] == "{") {
      const bool is_namespace =
          name[-1] == "namespace" || name[-2] == "namespace" || name[-2] == "extern";
      scopes.push_back(is_namespace
                           ? scopes.back()
                           : span_of(tokens.subspan(
                                 at, std::min(closer_of(tokens, at) + 1, tokens.size()) - at)));
    }
    if (name[0] == "}" && scopes.size() > 1) scopes.pop_back();
    if (name[0] == ";") type = {};
    const bool is_first =
        is_identifier(name[-1]) && name[-1] != "return" && name[-1] != "else" && name[-1] != "do";
    if (!is_identifier(name[0]) || !(is_first || (name[-1] == "," && !type.empty()))) continue;
    const bool is_dim3 = (is_first ? name[-1] : type) == "dim3";
    const bool is_braced =
        name[1] == "{" && name[-1] != "struct" && name[-1] != "namespace" && name[-1] != "class";
    if (!(name[1] == "=" && name[2] != "=") && !is_braced && !(is_dim3 && name[1] == "(")) continue;
    if (is_first) type = name[-1];
    Tokens value = first_expression(tokens.subspan(at + (name[1] == "=" ? 2 : 1)));
    if (is_dim3 && value.size() > 2 && value[0] == "dim3") value = value.subspan(1);
    if (!value.empty() && (value[0] == "{" || (is_dim3 && value[0] == "(")) &&
        closer_of(value, 0) == value.size() - 1)
      value = value.subspan(1, value.size() - 2);
    // A default argument or a template's default is no value of a variable's own.
    const Mention end{tokens,
                      value.empty() ? at : static_cast<std::size_t>(&value.back() - tokens.data())};
    if (scopes.back().empty() && name[1] == "=" && !is_dim3 && end[1] != ";") continue;
    definitions_.push_back({name[0], value,
                            scopes.back().empty()
                                ? scopes.back()
                                : std::string_view(name[0].begin(), scopes.back().end()),
                            is_dim3});
  }
}

std::vector<std::string_view> ProgramText::default_macros() const {
  std::vector<std::string_view> names;
  for (std::size_t i = 1; i < directives_.size(); ++i) {
    const std::vector<std::string_view>& words = directives_[i];
    if (words.size() > 2 && words[0] == "define" && !macros_of_flags_.contains(words[1]) &&
        directives_[i - 1] == std::vector<std::string_view>{"ifndef", words[1]})
      names.push_back(words[1]);
  }
  return names;
}

std::vector<Mention> ProgramText::mentions_of(std::string_view name) const {
  std::vector<Mention> found;
  for (auto [entry, end] = mentions_.equal_range(name); entry != end; ++entry) {
    const Mention& mention = entry->second;
    if (mention[-1] != "." && (mention[-1] != ">" || mention[-2] != "-")) found.push_back(mention);
  }
  return found;
}

bool ProgramText::is_reassigned(const NameDefinition& definition) const {
  return std::ranges::any_of(mentions_of(definition.name), [&](const Mention& use) {
    if (use[0].data() == definition.name.data() ||
        (!definition.scope.empty() && !lies_in(use[0], definition.scope)))
      return false;
    const int next = use[1] == "." ? 3 : 1;
    const auto is_step = [&](int at) {
      return (use[at] == "+" || use[at] == "-") && use[at + 1] == use[at];
    };
    const bool is_shift = (use[next] == "<" || use[next] == ">") && use[next + 1] == use[next];
    return (use[next] == "=" && use[next + 1] != "=") ||
           (use[next].find_first_of("+-*/%|&^") == 0 && use[next + 1] == "=") ||
           (is_shift && use[next + 2] == "=") || is_step(next) || is_step(-2) ||
           (use[-1] == "&" && (use[-2] == "(" || use[-2] == ","));
  });
}

const NameDefinition* ProgramText::definition_of(std::string_view word) const {
  const NameDefinition* local = nullptr;
  std::vector<const NameDefinition*> global;
  for (const NameDefinition& definition : definitions_) {
    if (definition.name != word) continue;
    if (definition.scope.empty()) global.push_back(&definition);
    if (lies_in(word, definition.scope)) local = &definition;
  }
  const auto is_parameter_of = [&](const SourceFunction& function) {
    return lies_in(word, span_of(function.body)) &&
           mentions(function.tokens.first(function.tokens.size() - function.body.size()), word);
  };
  const bool has_global = global.size() == 1 && !macros_of_flags_.contains(word) &&
                          std::ranges::none_of(functions_, is_parameter_of);
  const NameDefinition* const found = local != nullptr ? local : has_global ? global[0] : nullptr;
  return found == nullptr || is_reassigned(*found) ? nullptr : found;
}

std::vector<const SourceFunction*> ProgramText::reach_of(const SourceFunction& kernel) const {
  std::vector<const SourceFunction*> reach{&kernel};
  std::set<std::string_view> seen{kernel.name};
  for (std::vector<Tokens> pending{kernel.body}; !pending.empty();) {
    const Tokens tokens = pending.back();
    pending.pop_back();
    for (const std::string_view word : tokens) {
      if (!is_identifier(word) || !seen.insert(word).second) continue;
      for (const SourceFunction& function : functions_) {
        if (function.name != word || function.is_kernel) continue;
        reach.push_back(&function);
        pending.push_back(function.body);
      }
      for (const NameDefinition& macro : definitions_) {
        if (macro.name == word && macro.scope.empty()) pending.push_back(macro.value);
      }
    }
  }
  return reach;
}

const ProgramText::File& ProgramText::file_with(std::string_view part) const {
  return std::ranges::find_if(files_,
                              [&](const auto& file) { return lies_in(part, file.second.text); })
      ->second;
}

bool ProgramText::may_edit(std::string_view part) const {
  return *file_with(part).path.lexically_relative(folder_).begin() != "..";
}

std::string_view ProgramText::text_before(std::string_view part) const {
  return {std::string_view(file_with(part).text).begin(), part.begin()};
}

std::string_view ProgramText::indent_of(std::string_view part) const {
  const std::string_view before = text_before(part);
  return before.substr(before.rfind('\n') + 1);
}

SourceEdit ProgramText::edit(std::string_view part, std::string new_text,
                             const std::string& when) const {
  const File& file = file_with(part);
  return {.file = file.path,
          .line = static_cast<std::size_t>(std::ranges::count(text_before(part), '\n')) + 1,
          .column = indent_of(part).size() + 1,
          .old_text = std::string(part),
          .new_text = std::move(new_text),
          .when = when};
}

}  // namespace hiptune::record
