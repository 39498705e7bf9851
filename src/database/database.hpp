#pragma once

#include <map>

#include "database/record.hpp"

namespace hiptune {

/// Tuned configurations by kernel, precision, device and size. docs/database.md describes the file.
class Database {
 public:
  /// Throws InputError.
  static Database read(const Path& path);
  /// Reads the file, or starts a new one, and writes it back, with other writers kept out.
  /// If `change` throws, the file stays as it was.
  static void update(const Path& path, const std::function<void(Database&)>& change);

  /// By their keys.
  const std::map<std::string, Record>& records() const { return records_; }

  // These return what happened, in lines for the user.
  std::vector<std::string> add(Record record);
  std::vector<std::string> remove(const std::function<bool(const Record&)>& unwanted);

  /// The record that shows what the kernel is like today, or null.
  const Record* newest(const std::string& kernel, const Precision& precision) const;
  /// Whether the kernel's parameters or sizes have changed since. Lookups leave such records out.
  bool is_outdated(const Record& record) const;
  bool has_older_source(const Record& record) const;

 private:
  std::string text() const;
  void insert(Record record);

  std::map<std::string, Record> records_;
  std::map<std::pair<std::string, int>, std::string> newest_keys_;
};

}  // namespace hiptune
