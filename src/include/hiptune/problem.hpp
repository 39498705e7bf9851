// A problem to tune, which comes from a file, from a kernel's source or from code.
#pragma once

#include <exception>

#include "hiptune/draft.hpp"
#include "hiptune/problem_definition.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// Each setter takes what a problem file would take under the key of its name, so text is an
/// expression. A fault in what they are given is thrown when the problem is used.
class Problem {
 public:
  struct Launch {
    std::string kernel;
    Value::List block;
    Value::List grid;
    Value shared_bytes = 0;
    /// By default the kernel gets all arguments.
    std::vector<std::string> arguments = {};
    Value when = true;
  };

  Problem(const std::string& name, const std::filesystem::path& source);
  explicit Problem(ProblemDefinition definition) : definition_(std::move(definition)) {}
  /// Reads a problem file or a T1 file, or finds a built-in tuner by its name.
  static Problem load(const std::string& name_or_path);
  /// Reads the text of a problem file or a T1 file. Text that is no JSON is refused at once.
  static Problem parse(std::string_view text, const ProblemOrigin& origin);
  /// Drafts a first problem from a kernel's source, as `hiptune init` does.
  static Draft draft(const DraftRequest& request);

  /// Gives the typed values, to read or to change. Throws what a setter could not take.
  const ProblemDefinition& definition() const {
    if (fault_) std::rethrow_exception(fault_);
    return definition_;
  }
  ProblemDefinition& definition() {
    if (fault_) std::rethrow_exception(fault_);
    return definition_;
  }
  /// Returns the text of a problem file. Host functions and their data have no place in one.
  std::string file_text() const;

  /// Returns what results and records call the source. Throws InputError for a fault in the
  /// problem.
  std::string source_hash() const;

  Problem& size(const std::string& name, std::int64_t value);
  Problem& also_check(const Assignment& sizes);
  Problem& parameter(const std::string& name, const Value::List& values);
  Problem& constraint(const std::string& expression);

  // Arguments are added in the kernel's order.
  Problem& argument(Argument argument);
  Problem& scalar(const std::string& name, const std::string& type, const Value& value);
  Problem& buffer(const std::string& name, const std::string& type, const Value& count,
                  const std::string& role);
  /// Has each call of a launcher give the shape of a buffer that was added before. Expressions
  /// may then read `x.size`, `x.shape[0]` and `x.stride(0)` of a buffer x.
  Problem& array(const std::string& buffer, ArrayRule rule);
  /// Gives what a buffer starts with, in place of random numbers.
  Problem& content(const std::string& buffer, Data data);
  /// Adds an input that may differ from one configuration to the next; see prepare().
  Problem& prepared_input(const std::string& name, const std::string& type);

  Problem& launch(const Launch& launch);
  Problem& reference(const Launch& launch);
  Problem& reference(HostReference function);
  /// `names` are those of the values that `function` gives.
  Problem& prepare(Preparer function, std::vector<std::string> names = {});
  /// Does the same for values that counts, `flops` and `bytes` may use too.
  Problem& derive(Deriver function, std::vector<std::string> names);
  Problem& summary(Summariser function);

  Problem& flops(const Value& amount);
  Problem& bytes(const Value& amount);

 private:
  template <class Change>
  Problem& change(const Change& change);
  std::string place(std::string_view key) const;

  ProblemDefinition definition_;
  std::exception_ptr fault_;
};

/// One parameter of a kernel, as its source declares it.
struct KernelParameter {
  std::string name;
  /// The type of a scalar or of what a pointer points to. It is empty where that is no
  /// number, or where only a compiler could tell.
  std::optional<ElementType> type;
  bool is_pointer = false;
  bool points_to_const = false;
  /// The type as the source spells it, without qualifiers.
  std::string spelling = {};
  /// The members of a struct that is passed by value. Empty where only a compiler could tell.
  std::vector<KernelParameter> members = {};
};

/// Reads the declaration of the first launch's kernel. Returns nothing where the source has none in
/// plain text, or several. Throws InputError where the source cannot have this kernel.
HIPTUNE_EXPORT std::optional<std::vector<KernelParameter>> kernel_parameters(
    const Problem& problem);

/// Returns the names of that kernel's template parameters.
HIPTUNE_EXPORT std::vector<std::string> kernel_template_parameters(const Problem& problem);

/// A problem that depends on flags of its own.
struct Tuner {
  struct Flag {
    /// The name has no dashes.
    std::string name;
    /// --help shows this in place of the flag's value.
    std::string value;
    std::string help;
  };
  /// Holds the flags that the user gave, by their names.
  using Given = std::map<std::string, std::string>;

  std::string name;
  std::string description;
  std::vector<Flag> flags;
  /// A std::invalid_argument from this, or from the problem's functions, counts as bad input.
  std::function<Problem(const Given&)> make;
};

/// Returns the names of the built-in tuners that are problem files alone.
HIPTUNE_EXPORT std::vector<std::string> built_in_tuners();
/// Returns the built-in tuners that have flags and host code: spmv and tensor_transpose.
HIPTUNE_EXPORT std::vector<Tuner> built_in_host_tuners();

}  // namespace hiptune
