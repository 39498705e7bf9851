// The options as the command line and language bindings take them: by name.
#pragma once

#include "hiptune/session.hpp"

namespace HIPTUNE_EXPORT hiptune {

struct Settings {
  Options options = {};
  SessionOptions session = {};
  SweepOptions sweep = {};
};

struct OptionRow {
  /// The commands that take an option, as bits.
  enum Commands : unsigned {
    none = 0,
    doctor = 1,
    space = 2,
    check = 4,
    replay = 8,
    tune = 16,
    sweep = 32
  };
  /// A `named` option is set once per name, with a list of that name and its value.
  enum class Form { toggle, single, repeated, named };

  std::string_view member;
  /// Separated by commas. Messages use the first.
  std::string_view flags;
  std::string_view keyword;
  unsigned commands = none;
  std::string_view group = {};
  std::string placeholder = {};
  std::string help = {};
  Form form = Form::single;
  /// Reads a flag's text. Like `set` and `verify`, it throws an InputError that starts with
  /// `where`.
  std::function<Value(const std::string& text, const std::string& where)> parse = {};
  /// Throws std::invalid_argument for a value of the wrong type. Empty where a row only has names.
  std::function<void(Settings&, const Value&, const std::string& where)> set = {};
  std::function<void(Settings&, const std::string& where)> verify = {};
};

HIPTUNE_EXPORT const std::vector<OptionRow>& option_table();

/// Throws an InputError that names the first option that is out of its range.
HIPTUNE_EXPORT void check_settings(Settings settings);

/// Sets what follows from several options together, once all have been set.
HIPTUNE_EXPORT void complete_settings(Settings& settings);

enum class OptionStyle { members, flags, keywords };

/// Chooses how this process's messages name options, and returns the earlier choice.
HIPTUNE_EXPORT OptionStyle name_options_as(OptionStyle style);

}  // namespace hiptune
