// Exports a database together with the compiled code of its configurations.
#include <fmt/format.h>

#include <algorithm>

#include "export/launch_formulas.hpp"
#include "export/stored_winner.hpp"
#include "export/string_literal.hpp"
#include "hiptune/standalone.hpp"
#include "problem/compiler_options.hpp"
#include "support/embedded.hpp"

namespace hiptune {
namespace {

/// The rows after a winner only serve sizes where it breaks a constraint, and each costs its code.
constexpr std::size_t kRowsWithCode = 3;

class BinaryWriter {
 public:
  explicit BinaryWriter(const SessionOptions& options) : compiler_(options), winners_(options) {}

  /// Leaves the record with the rows that have code. Throws Error where its winner can have none.
  void add(const ValidatedProblem& problem, Record& record) {
    if (!record.device.is_gpu()) throw Error("the cpu backend's code runs only inside hiptune");
    record.rows.resize(std::min(record.rows.size(), kRowsWithCode));
    for (std::size_t row = 0; row < record.rows.size(); ++row) {
      try {
        const Assignment parameters = record.parameters(record.rows[row]);
        winners_.require_valid(
            problem,
            {record.evidence, record.source_hash, record.precision, record.sizes, record.device},
            parameters);
        add(problem, record, parameters);
      } catch (const Error&) {
        if (row == 0) throw;
        record.rows.resize(row);
      }
    }
  }

  std::string text() const {
    return text_ + fmt::format("inline constexpr std::array<Binary, {}> kBinaries{{{{{}}}}};",
                               entries_.size(), fmt::join(entries_, ",\n"));
  }

 private:
  void add(const ValidatedProblem& problem, const Record& record, const Assignment& parameters) {
    std::string macros;
    for (const auto& [name, value] : parameters)
      macros += fmt::format("#define {} {}\n", name, macro_text(value));
    const std::string key =
        fmt::format("{}, {}, {}, {}", string_view_literal(record.kernel),
                    string_view_literal(record.precision.name),
                    string_view_literal(record.device.architecture), string_view_literal(macros));
    if (keys_.contains(key)) return;
    const Instance instance = instance_with(
        problem, {.precision = record.precision, .sizes = record.sizes}, record.device, parameters);
    const Program program =
        *compiler_
             .compile(instance, instance.space().assignment(instance.space().after({}).value()),
                      CompilerKind::automatic)
             .program;
    const std::string statements = launch_statements(instance, parameters, program);
    std::string sizes;
    for (const auto& [name, size] : problem.sizes)
      sizes += fmt::format("{{{}, {}}}, ", string_view_literal(name), size.integer());
    const std::size_t number = entries_.size();
    text_ += fmt::format(
        "alignas(16) inline constexpr char kCode{0}[] = {1};\n"
        "inline constexpr Size kDefaultSizes{0}[] = {{{2}{{}}}};\n"
        "inline void add_launches{0}([[maybe_unused]] Sizes& s, std::vector<Launch>& launches) "
        "{{\n{3}}}\n",
        number, string_literal(program.code), sizes, statements);
    entries_.push_back(fmt::format("{{{0}, kCode{1}, {{kDefaultSizes{1}, {2}}}, add_launches{1}}}",
                                   key, number, problem.sizes.size()));
    keys_.insert(key);
  }

  ChoiceCompiler compiler_;
  StoredWinners winners_;
  std::set<std::string> keys_;
  std::vector<std::string> entries_;
  std::string text_;
};

}  // namespace

HeaderWithCode header_with_code(const Database& database, const std::vector<Problem>& problems,
                                const std::string& architecture, const SessionOptions& options) {
  std::map<std::string, ValidatedProblem> by_name;
  for (const Problem& problem : problems)
    by_name.emplace(problem.definition().name, validate(problem.definition()));
  HeaderWithCode header;
  BinaryWriter binaries(options);
  std::set<std::string> served;
  const Database reduced = database.transformed([&](Record& record) {
    const auto problem = by_name.find(record.kernel);
    if (problem == by_name.end()) return true;
    if (!architecture.empty() && plain_architecture(architecture) != record.device.architecture)
      return false;
    try {
      binaries.add(problem->second, record);
    } catch (const Error& error) {
      header.warnings.push_back(
          fmt::format("{} is left out: {}", record.title(), one_line(error.what())));
      return false;
    }
    served.insert(record.kernel);
    return true;
  });
  for (const auto& [name, problem] : by_name) {
    if (served.contains(name)) continue;
    throw InputError(fmt::format("no record of {} can be exported with its code{}{}", name,
                                 header.warnings.empty() ? "" : ". ",
                                 fmt::join(header.warnings, ". ")));
  }
  header.text = reduced.header_text() + filled_in("src/export/embedded/binaries.hpp",
                                                  {{"// THE BINARIES", binaries.text()}});
  return header;
}

}  // namespace hiptune
