#pragma once

#include "problem/definitions.hpp"
#include "problem/json_place.hpp"

namespace hiptune {

/// The names that a problem file has introduced so far, and the expressions that may use them.
class Vocabulary {
 public:
  Vocabulary();

  /// A fixed name means the same for all configurations.
  void add_fixed(const std::string& name, const JsonPlace& place);
  void add_varying(const std::string& name, const JsonPlace& place);
  void define(const std::string& name, const JsonPlace& meaning);

  /// These throw InputError for a name that is unknown, or out of place.
  Expression varying(const JsonPlace& place) const;
  std::optional<Expression> fixed(const std::optional<JsonPlace>& place) const;
  /// A fixed one that may also read an element's index.
  Expression of_element(const JsonPlace& place) const;

 private:
  void require_new(const std::string& name, const JsonPlace& place) const;

  Definitions definitions_;
  std::vector<std::string> fixed_;
  std::vector<std::string> varying_;
  std::vector<std::string> defined_;
};

}  // namespace hiptune
