// Declares a command's flags from the table of options.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/request.hpp"
#include "support/enum_names.hpp"

namespace hiptune {

class Flags {
 public:
  using Text = const std::string&;
  using Reader = std::function<void(Text text, Text flag)>;

  Flags(CLI::App& app, Request& request) : app_(app), request_(request) {}

  CLI::Option* add(Text names, Text placeholder, Text help, const Reader& read) {
    const auto read_all = [read,
                           flag = names.substr(0, names.find(','))](const CLI::results_t& texts) {
      for (Text text : texts) read(text, flag);
      return true;
    };
    return app_.add_option(names, read_all, help)->type_name(placeholder);
  }

  CLI::Option* add(const OptionRow& row) {
    const std::string names(row.flags);
    const auto toggle = [&row, &request = request_, names] { row.set(request, true, names); };
    CLI::Option* const option = row.form == OptionRow::Form::toggle
                                    ? app_.add_flag_callback(names, toggle, row.help)
                                    : add(names, row.placeholder, row.help, reader_of(row));
    if (row.form > OptionRow::Form::single) option->take_all();
    return option->group(std::string(row.group));
  }

  CLI::Option* add(std::string_view keyword) { return add(row_of(keyword)); }

  void add_all_of(OptionRow::Commands command) {
    for (const OptionRow& row : option_table()) {
      if ((row.commands & command) != 0) add(row);
    }
    if (command != OptionRow::replay)
      app_.add_option("--platform", "Accepted for CLBlast's sake; see --backend")
          ->check(CLI::IsMember({"0"}))
          ->group("Device");
    if (CLI::Option* const fraction = app_.get_option_no_throw("--fraction"))
      fraction->excludes("--budget");
  }

  void add_output(Text help) { add("output")->description(help)->group("Options"); }

  /// Gives each name a flag of its own, such as -n for --size n=. A flag that exists goes first.
  void add_short_cuts(std::string_view keyword, const std::vector<std::string>& names) {
    const OptionRow& row = row_of(keyword);
    for (Text name : names) {
      if (app_.get_option_no_throw("--" + name) != nullptr ||
          app_.get_option_no_throw("-" + name) != nullptr)
        continue;
      add(name.size() == 1 ? fmt::format("-{0},--{0}", name) : "--" + name, "V",
          fmt::format("Short for {} {}=V", row.flags, name),
          [name, read = reader_of(row)](Text text, Text flag) {
            read(fmt::format("{}={}", name, text), flag);
          })
          ->group("Problem");
    }
  }

 private:
  static const OptionRow& row_of(std::string_view keyword) {
    return *std::ranges::find(option_table(), keyword, &OptionRow::keyword);
  }

  Reader reader_of(const OptionRow& row) const {
    return [&row, &request = request_](Text text, Text flag) {
      const auto parsed = [&](Text part) { return row.parse ? row.parse(part, flag) : part; };
      if (row.form != OptionRow::Form::named) return row.set(request, parsed(text), flag);
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos)
        throw InputError(fmt::format("{}: expected NAME=VALUE, got '{}'", flag, one_line(text)));
      row.set(request,
              Value::List{std::string(trimmed(text.substr(0, equals))),
                          parsed(text.substr(equals + 1))},
              flag);
    };
  }

  CLI::App& app_;
  Request& request_;
};

}  // namespace hiptune
