// One item of a problem file's `arguments`, in both directions.
#pragma once

#include "expression/json_place.hpp"
#include "hiptune/problem_definition.hpp"

namespace hiptune {

// The readers throw InputError for a fault of form. validate() checks what the values mean.
Argument read_argument(const JsonPlace& place, const std::vector<ParameterRule>& parameters = {});
ArgumentType type_named(std::string_view name, std::string_view where);
std::optional<Expression> expression_at(const JsonPlace& place, const std::string& key);
std::vector<Expression> expressions_at(const JsonPlace& place, const std::string& key);

/// Returns whether the name of a type is that of a parameter, and not that of a type itself.
bool is_type_parameter(const std::string& name, const std::vector<ParameterRule>& parameters);

void to_json(Json& json, const Expression& expression);
void to_json(Json& json, const Argument& argument);

/// Removes the members that are null or empty, since a problem file leaves those out.
Json without_empty_members(const Json& object);

}  // namespace hiptune
