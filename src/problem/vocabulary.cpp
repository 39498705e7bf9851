#include "problem/vocabulary.hpp"

#include <algorithm>

#include "expression/syntax.hpp"
#include "model/built_in_names.hpp"

namespace hiptune {

void fail_at(std::string_view where, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", where, cause));
}

void require_identifier(std::string_view name, std::string_view where) {
  if (!is_identifier(name.substr(0, name.find('.'))) ||
      expression::length_of_word(name) != name.size())
    fail_at(where, "a name holds only letters, digits and '_'");
}

Vocabulary::Vocabulary(bool parameters_anywhere, bool has_arrays)
    : parameters_anywhere_(parameters_anywhere) {
  for (const auto& entry : built_in_names({}, {})) fixed_.push_back(entry.first);
  if (has_arrays) hideable_ = fixed_;
}

void Vocabulary::claim(const std::string& name, const std::string& where) {
  require_identifier(name, where);
  if (std::erase(hideable_, name) > 0) return;
  const auto is_in = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
  if (is_in(varying_) || is_in(defined_) || (is_in(fixed_) && !parameters_anywhere_))
    fail_at(where, "this name is taken");
}

void Vocabulary::add_fixed(const std::string& name, const std::string& where) {
  claim(name, where);
  fixed_.push_back(name);
}

void Vocabulary::add_varying(const std::string& name, const std::string& where) {
  claim(name, where);
  varying_.push_back(name);
}

void Vocabulary::define(const std::string& name, const Expression& meaning,
                        const std::string& where) {
  claim(name, where);
  definitions_.add(name, definitions_.expand(meaning.placed(where)));
  defined_.push_back(name);
}

void Vocabulary::resolve_varying(Expression& expression, const std::string& where) const {
  expression = definitions_.expand(expression.placed(where));
  std::vector<std::string> known = fixed_;
  for (const auto* names : {&varying_, &defined_})
    known.insert(known.end(), names->begin(), names->end());
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(known, name) == 0) expression.fail(unknown_name("name", name, known));
  }
}

void Vocabulary::resolve_fixed(Expression& expression, const std::string& where) const {
  resolve_varying(expression, where);
  for (const std::string& name : expression.names()) {
    if (!parameters_anywhere_ && std::ranges::count(varying_, name) > 0)
      expression.fail(fmt::format("this cannot depend on the parameter {}", name));
  }
}

void Vocabulary::resolve_element(Expression& expression, const std::string& where) const {
  Vocabulary with_index = *this;
  with_index.fixed_.emplace_back(kIndexName);
  with_index.resolve_fixed(expression, where);
}

}  // namespace hiptune
