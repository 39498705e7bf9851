#include "problem/file/vocabulary.hpp"

#include "problem/data_rules.hpp"
#include "problem/instance.hpp"

namespace hiptune {

Vocabulary::Vocabulary() {
  for (const auto& entry : built_in_names({}, {})) fixed_.push_back(entry.first);
}

void Vocabulary::require_new(const std::string& name, const JsonPlace& place) const {
  place.require_identifier(name);
  for (const auto* names : {&fixed_, &varying_, &defined_}) {
    if (std::ranges::count(*names, name) > 0) place.fail("this name is taken");
  }
}

void Vocabulary::add_fixed(const std::string& name, const JsonPlace& place) {
  require_new(name, place);
  fixed_.push_back(name);
}

void Vocabulary::add_varying(const std::string& name, const JsonPlace& place) {
  require_new(name, place);
  varying_.push_back(name);
}

void Vocabulary::define(const std::string& name, const JsonPlace& meaning) {
  require_new(name, meaning);
  definitions_.add(name, definitions_.expand(meaning.expression()));
  defined_.push_back(name);
}

Expression Vocabulary::varying(const JsonPlace& place) const {
  Expression expression = definitions_.expand(place.expression());
  std::vector<std::string> known = fixed_;
  for (const auto* names : {&varying_, &defined_})
    known.insert(known.end(), names->begin(), names->end());
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(known, name) == 0) expression.fail(unknown_name("name", name, known));
  }
  return expression;
}

std::optional<Expression> Vocabulary::fixed(const std::optional<JsonPlace>& place) const {
  if (!place) return std::nullopt;
  Expression expression = varying(*place);
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(varying_, name) > 0)
      expression.fail(fmt::format("this cannot depend on the parameter {}", name));
  }
  return expression;
}

Expression Vocabulary::of_element(const JsonPlace& place) const {
  Vocabulary with_index = *this;
  with_index.fixed_.emplace_back(kIndexName);
  return *with_index.fixed(place);
}

}  // namespace hiptune
