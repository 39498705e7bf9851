// What the database's parts ask of a record.
#pragma once

#include <set>

#include "hiptune/database.hpp"
#include "hiptune/expression.hpp"
#include "model/built_in_names.hpp"
#include "support/files.hpp"

namespace hiptune {

/// So many rows are enough to find one that suits another size, or several devices.
inline constexpr std::size_t kMostRows = 100;

/// The records of one kernel share their conditions, which are slow to parse.
using ParsedConditions = std::map<std::string, Expression>;

/// Throws an InputError that names `origin` where a lookup could not use the record.
void validate(const Record& record, const std::string& origin, ParsedConditions& parsed);
inline void validate(const Record& record, const std::string& origin) {
  ParsedConditions parsed;
  validate(record, origin, parsed);
}

/// Does the same for a check, which need have no row.
void validate_check(const Record& check, const std::string& origin);

/// Checks that share this key have judged the same call in the same way.
std::string check_key(const Record& check);

/// Returns whether `a` was measured before `b` or, within one second, added before it.
bool is_earlier(const Record& a, const Record& b);

std::set<std::string> names_in(const Assignment& assignment);
Assignment sorted_by_name(Assignment assignment);

/// Names a configuration, whatever the order of the record's parameters.
std::string configuration_key(const Record& record, const Value::List& values);

/// Returns whether a value that the problem lists today is what each parameter has.
bool is_listed(const Assignment& parameters, const Evidence& today);

/// Returns all that a record's conditions read, for one of its rows on its own device and sizes.
Scope own_scope(const Record& record, const Record::Row& row);

/// A condition that cannot be evaluated does not hold.
bool holds(const Expression& condition, const Scope& scope);

/// Such a failure shows a fault in the kernel. The others may come from the size or the machine.
inline bool is_kernel_fault(Status status) {
  return status == Status::wrong_result || status == Status::crashed;
}

/// Sorts scalars by name, and gives 2, 2.0 and the complex [2, 0] one spelling.
Assignment plain_scalars(Assignment scalars);

/// Returns where a method differs from the default in what a time means, as in "cache=warm". The
/// numbers of samples and warm-up launches only change how exact it is.
std::string method_text(const std::optional<TimingMethod>& method);

/// Returns text such as "least registers".
std::string objective_text(const Objective& objective);

/// Returns the record that stands for two of one key, with `later` measured or added last.
Record merged(const Record& earlier, const Record& later);

/// Says what the record's device has in common with this one.
MatchLevel match_level(const Record& record, const Target& device);

}  // namespace hiptune
