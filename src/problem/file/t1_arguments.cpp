#include "problem/file/t1_arguments.hpp"

#include "problem/data_rules.hpp"

namespace hiptune {
namespace {

enum class T1Memory { scalar, vector, local, symbol };
enum class T1Fill { constant, random, generator, raw_file };

struct T1Type {
  Type component;
  std::int64_t components = 1;
};

T1Type t1_type(const JsonPlace& argument) {
  std::vector<std::string> names{"custom", "bool"};
  std::vector<T1Type> types{{Type::uint8}, {Type::uint8}};
  for (std::size_t i = 0; i < kNames<Type>.size() && is_integer(static_cast<Type>(i)); ++i) {
    names.emplace_back(kNames<Type>[i]);
    types.push_back({static_cast<Type>(i)});
  }
  for (const auto& [name, type] :
       {std::pair{"half", Type::float16}, {"float", Type::float32}, {"double", Type::float64}}) {
    for (const int width : {1, 2, 4, 8, 16}) {
      names.push_back(width == 1 ? name : name + std::to_string(width));
      types.push_back({type, width});
    }
  }
  const std::size_t found = argument.at("Type").one_of(names, "type");
  if (found == 0) return {Type::uint8, argument.at("TypeSize").expression().integer({}, 1)};
  return types[found];
}

std::optional<T1Fill> t1_fill(const JsonPlace& argument) {
  const std::optional<JsonPlace> place = argument.find("FillType");
  if (!place) return argument.find("FillValue") ? std::optional(T1Fill::constant) : std::nullopt;
  const std::size_t kind = place->one_of(
      {"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF"}, "fill");
  if (kind <= static_cast<std::size_t>(T1Fill::raw_file)) return static_cast<T1Fill>(kind);
  place->fail(fmt::format(
      "hiptune does not fill by {}; save the data as a raw or .npy file, and use BinaryRaw",
      one_line(place->text())));
}

class T1ArgumentReader {
 public:
  T1ArgumentReader(const Definitions& definitions, const Path& folder, ProblemRules& problem)
      : definitions_(definitions), whole_lists_(definitions), folder_(folder), problem_(problem) {
    for (const ParameterRule& rule : problem.parameters) whole_lists_.add(rule.name, rule.values);
  }

  void read(const JsonPlace& place) {
    Launch& launch = problem_.launches.front();
    const T1Type type = t1_type(place);
    const auto memory = static_cast<T1Memory>(
        place.at("MemoryType").one_of({"Scalar", "Vector", "Local", "Symbol"}, "memory"));
    if (memory == T1Memory::local) {
      const Expression size = definitions_.expand(place.at("Size").expression());
      launch.shared_bytes =
          Expression(fmt::format("({}) + ({}) * {}", launch.shared_bytes.text(), size.text(),
                                 type.components * bytes_of(type.component)),
                     size.where());
      return;
    }
    Argument argument{name_of_argument(place), type.component, Expression()};
    if (memory == T1Memory::scalar) {
      if (type.components != 1) place.at("Type").fail("a scalar is one number");
      argument.amount = definitions_.expand(place.at("FillValue").expression());
    } else {
      // Kernel Tuner both passes a constant array and copies it to the variable of its name.
      const std::optional<JsonPlace> kind = place.find("MemType");
      if (memory == T1Memory::symbol || (kind && lower_case(kind->text()) == "constant"))
        argument.symbol = argument.name;
      read_buffer(place, type, argument);
    }
    if (memory != T1Memory::symbol) launch.arguments.push_back(argument.name);
    problem_.arguments.push_back(std::move(argument));
  }

  void read_expected(const JsonPlace& place) {
    std::vector<std::string> results;
    for (const Argument& argument : problem_.arguments) {
      if (argument.role && is_result(*argument.role)) results.push_back(argument.name);
    }
    const std::string name = results[place.at("TargetName").one_of(results, "output")];
    Argument& target = *std::ranges::find(problem_.arguments, name, &Argument::name);
    const T1Fill fill = t1_fill(place).value_or(T1Fill::constant);
    if (fill == T1Fill::random) place.fail("random numbers are no reference");
    target.expected = data(place, fill);
    const std::optional<JsonPlace> threshold = place.find("ValidationThreshold");
    if (!threshold) return;
    const std::optional<JsonPlace> method = place.find("ValidationMethod");
    const bool relative = method && method->one_of({"SideBySideRelativeComparison",
                                                    "SideBySideComparison", "AbsoluteDifference"},
                                                   "method") == 0;
    target.tolerance.relative = relative ? threshold->expression() : Expression("0");
    if (!relative) target.tolerance.absolute = threshold->expression();
  }

 private:
  std::string name_of_argument(const JsonPlace& place) const {
    const std::optional<JsonPlace> given = place.find("Name");
    std::string name =
        given ? given->text() : fmt::format("argument_{}", problem_.arguments.size() + 1);
    place.require_identifier(name);
    if (std::ranges::count(problem_.arguments, name, &Argument::name) > 0)
      place.fail("another argument has this name");
    return name;
  }

  void read_buffer(const JsonPlace& place, const T1Type& type, Argument& argument) const {
    const Expression size = !argument.symbol.empty() && !place.find("Size")
                                ? Expression("1")
                                : whole_lists_.expand(place.at("Size").expression());
    argument.amount =
        type.components == 1
            ? size
            : Expression(fmt::format("({}) * {}", size.text(), type.components), size.where());
    const std::optional<T1Fill> fill = t1_fill(place);
    constexpr std::array kRoles{Role::input, Role::output, Role::inout};
    const std::optional<JsonPlace> access = place.find("AccessType");
    argument.role =
        access ? kRoles.at(access->one_of({"ReadOnly", "WriteOnly", "ReadWrite"}, "access"))
               : Role::inout;
    // Other tuners fill what a kernel only writes, and kernels rely on it.
    if (argument.role == Role::output && fill) argument.role = Role::inout;
    if (!argument.symbol.empty()) argument.role = Role::input;
    if (fill == T1Fill::constant) {
      const Expression value = place.at("FillValue").expression();
      argument.fills.push_back({value, value, Expression("1")});
    } else if (fill == T1Fill::random) {
      const std::optional<JsonPlace> most = place.find("FillValue");
      if (most && most->expression().number({}) > 0)
        argument.fills.push_back({Expression("0"), most->expression(), Expression("1")});
    } else if (fill) {
      argument.content = data(place, *fill);
    }
  }

  DataRule data(const JsonPlace& place, T1Fill fill) const {
    if (fill == T1Fill::raw_file)
      return data_from_file(folder_ / place.at("DataSource").text(), place.where());
    return data_from_expression(whole_lists_.expand(
        place.at(fill == T1Fill::constant ? "FillValue" : "DataSource").expression()));
  }

  const Definitions& definitions_;
  /// In what all configurations share, a parameter's name stands for all its values.
  Definitions whole_lists_;
  const Path& folder_;
  ProblemRules& problem_;
};

}  // namespace

void read_t1_arguments(const JsonPlace& kernel, const Definitions& definitions, const Path& folder,
                       ProblemRules& problem) {
  T1ArgumentReader reader(definitions, folder, problem);
  for (const JsonPlace& item : kernel.items("Arguments")) reader.read(item);
  for (const JsonPlace& item : kernel.items("ReferenceArguments")) reader.read_expected(item);
}

}  // namespace hiptune
