// hiptune as a library. docs/library.md has an example.
#pragma once

#include <filesystem>
#include <optional>

#include "hiptune/host.hpp"

namespace hiptune {

/// A problem file, built or changed by code. Each method sets the key of its name, and takes what
/// the file would: text is an expression. Faults show when the problem is tuned.
class Problem {
 public:
  struct Launch {
    std::string kernel;
    Value::List block;
    Value::List grid;
    Value shared_bytes = 0;
    /// By default all.
    std::vector<std::string> arguments = {};
    Value when = true;
  };

  Problem(const std::string& name, const std::filesystem::path& source);
  /// A problem file, or a built-in tuner by its name.
  static Problem load(const std::string& name_or_path);

  Problem& size(const std::string& name, std::int64_t value);
  Problem& also_check(const Assignment& sizes);
  Problem& parameter(const std::string& name, const Value::List& values);
  Problem& constraint(const std::string& expression);

  // Arguments come in the kernel's order.
  Problem& scalar(const std::string& name, const std::string& type, const Value& value);
  Problem& buffer(const std::string& name, const std::string& type, const Value& count,
                  const std::string& role);
  /// What a buffer starts with, in place of random numbers.
  Problem& content(const std::string& buffer, Data data);
  /// An input that may differ from one configuration to the next; see prepare().
  Problem& prepared_input(const std::string& name, const std::string& type);

  Problem& launch(const Launch& launch);
  Problem& reference(const Launch& launch);
  Problem& reference(HostReference function);
  /// `names` are those of the values that `function` gives.
  Problem& prepare(Preparer function, std::vector<std::string> names = {});

  /// The same for values that counts, `flops` and `bytes` may use too.
  Problem& derive(Deriver function, std::vector<std::string> names);
  Problem& summary(Summariser function);

  Problem& flops(const Value& amount);
  Problem& bytes(const Value& amount);
  /// Any other key, by a JSON merge patch.
  Problem& patch(std::string_view json);

 private:
  friend struct ProblemAccess;
  Problem() = default;

  std::string json_;
  std::filesystem::path path_;
  bool built_in_ = false;
  HostCode host_;
};

struct Options {
  /// Those of `hiptune tune`, as in {"--budget", "100"}.
  std::vector<std::string> flags = {};
  /// Whether the table and the summary go to standard output.
  bool print = true;
};

/// Writes the results file too. Throws std::runtime_error for bad input and where the run fails.
Tuned tune(const Problem& problem, const Options& options = {});

/// A problem that depends on flags of its own.
struct Tuner {
  struct Flag {
    /// Without the dashes.
    std::string name;
    /// What --help shows for its value.
    std::string value;
    std::string help;
  };
  /// The flags that the user gave, by their names.
  using Given = std::map<std::string, std::string>;

  std::string name;
  std::string description;
  std::vector<Flag> flags;
  /// A std::invalid_argument from it, or from the problem's functions, is reported as bad input.
  std::function<Problem(const Given&)> make;
};

/// A whole tuner program, with the flags, the output and the exit codes of `hiptune tune`.
int run(const Problem& problem, int argc, char** argv);
int run(const Tuner& tuner, int argc, char** argv);
/// The same for a problem file or a built-in tuner.
int run(const std::string& name_or_path, int argc, char** argv);

}  // namespace hiptune
