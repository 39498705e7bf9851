#pragma once

#include "results/results.hpp"

namespace hiptune {

/// What the database keeps of one run.
struct Record {
  struct Row {
    Value::List values;
    double time_ms = 0;
  };

  std::string kernel;
  Precision precision;
  /// A backend's name, or what CLBlast calls another maker.
  std::string vendor;
  Target device;
  Assignment sizes;
  std::string date;
  std::string source_hash;
  bool verified = true;
  /// The problem's constraints and offers.
  std::vector<std::string> conditions;
  std::vector<std::string> names;
  /// The winner's, from the final round.
  Timing timing;
  /// The winner, and then the fastest others, with the search's times.
  std::vector<Row> rows;

  /// A later record with the same key replaces this one.
  std::string key() const;
  /// For messages.
  std::string title() const;
  Assignment parameters(const Row& row) const;
  /// The names of its parameters and sizes that the other has not.
  std::vector<std::string> names_beyond(const Record& other) const;
};

/// Without features such as `:xnack-`, and with CLBlast's SM9.0 as sm_90.
std::string plain_architecture(std::string_view architecture);

/// From a results file of ours or CLBlast's. Throws InputError.
Record record_from_file(const Path& path);

/// Throws an InputError that names `origin` where a lookup could not use the record.
void validate(const Record& record, const std::string& origin);

}  // namespace hiptune
