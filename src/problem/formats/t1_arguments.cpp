#include "problem/formats/t1_arguments.hpp"

#include <algorithm>

#include "model/element_layout.hpp"

namespace hiptune {
namespace {

enum class T1Memory { scalar, vector, local, symbol };
enum class T1Fill { constant, random, generator, raw_file };

struct T1Type {
  ElementType component;
  std::int64_t components = 1;
};

T1Type t1_type(const JsonPlace& argument) {
  std::vector<std::string> names{"custom", "bool"};
  std::vector<T1Type> types{{ElementType::uint8}, {ElementType::uint8}};
  for (std::size_t i = 0; i < kNames<ElementType>.size() && is_integer(static_cast<ElementType>(i));
       ++i) {
    names.emplace_back(kNames<ElementType>[i]);
    types.push_back({static_cast<ElementType>(i)});
  }
  for (const auto& [name, type] : {std::pair{"half", ElementType::float16},
                                   {"float", ElementType::float32},
                                   {"double", ElementType::float64}}) {
    for (const int width : {1, 2, 4, 8, 16}) {
      names.push_back(width == 1 ? name : name + std::to_string(width));
      types.push_back({type, width});
    }
  }
  const std::size_t found = argument.at("Type").one_of(names, "type");
  if (found == 0) return {ElementType::uint8, argument.at("TypeSize").expression().integer({}, 1)};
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
  T1ArgumentReader(const Definitions& definitions, ProblemDefinition& problem)
      : definitions_(definitions), whole_lists_(definitions), problem_(problem) {
    for (const ParameterRule& rule : problem.parameters) whole_lists_.add(rule.name, rule.values);
  }

  void read(const JsonPlace& place) {
    LaunchRule& launch = problem_.launches.front();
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
    const std::optional<JsonPlace> given = place.find("Name");
    const std::string name =
        given ? given->text() : fmt::format("argument_{}", problem_.arguments.size() + 1);
    if (memory != T1Memory::symbol) passed_.push_back(name);
    if (memory == T1Memory::scalar) {
      if (launch.arguments) launch.arguments = passed_;
      if (type.components != 1) place.at("Type").fail("a scalar is one number");
      const ScalarArgument scalar{type.component,
                                  definitions_.expand(place.at("FillValue").expression())};
      problem_.arguments.push_back({name, scalar, place.where()});
      return;
    }
    BufferArgument buffer{.type = type.component};
    // Kernel Tuner both passes a constant array and copies it to the variable of its name.
    const std::optional<JsonPlace> kind = place.find("MemType");
    if (memory == T1Memory::symbol || (kind && lower_case(kind->text()) == "constant"))
      buffer.symbol = name;
    // By default a launch passes no buffer that has a symbol.
    if (launch.arguments || (!buffer.symbol.empty() && memory != T1Memory::symbol))
      launch.arguments = passed_;
    read_buffer(place, type, buffer);
    problem_.arguments.push_back({name, std::move(buffer), place.where()});
  }

  void read_expected(const JsonPlace& place) {
    std::vector<std::string> results;
    for (const Argument& argument : problem_.arguments) {
      const auto* buffer = argument.as<BufferArgument>();
      if (buffer != nullptr && is_result(buffer->role)) results.push_back(argument.name);
    }
    const std::string name = results[place.at("TargetName").one_of(results, "output")];
    auto& target = std::get<BufferArgument>(
        std::ranges::find(problem_.arguments, name, &Argument::name)->kind);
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
  void read_buffer(const JsonPlace& place, const T1Type& type, BufferArgument& buffer) const {
    const Expression size = !buffer.symbol.empty() && !place.find("Size")
                                ? Expression("1")
                                : whole_lists_.expand(place.at("Size").expression());
    buffer.count =
        type.components == 1
            ? size
            : Expression(fmt::format("({}) * {}", size.text(), type.components), size.where());
    const std::optional<T1Fill> fill = t1_fill(place);
    constexpr std::array kRoles{Role::input, Role::output, Role::inout};
    const std::optional<JsonPlace> access = place.find("AccessType");
    buffer.role = access
                      ? kRoles.at(access->one_of({"ReadOnly", "WriteOnly", "ReadWrite"}, "access"))
                      : Role::inout;
    // Other tuners fill what a kernel only writes, and kernels rely on it.
    if (buffer.role == Role::output && fill) buffer.role = Role::inout;
    if (!buffer.symbol.empty()) buffer.role = Role::input;
    if (fill == T1Fill::constant) {
      const Expression value = place.at("FillValue").expression();
      buffer.fills.push_back({.low = value, .high = value});
    } else if (fill == T1Fill::random) {
      const std::optional<JsonPlace> most = place.find("FillValue");
      if (most && most->expression().number({}) > 0)
        buffer.fills.push_back({.low = Expression("0"), .high = most->expression()});
    } else if (fill) {
      buffer.content = data(place, *fill);
    }
  }

  Content data(const JsonPlace& place, T1Fill fill) const {
    if (fill == T1Fill::raw_file) return DataFile{place.at("DataSource").text()};
    return whole_lists_.expand(
        place.at(fill == T1Fill::constant ? "FillValue" : "DataSource").expression());
  }

  const Definitions& definitions_;
  /// In what all configurations share, a parameter's name stands for all its values.
  Definitions whole_lists_;
  ProblemDefinition& problem_;
  std::vector<std::string> passed_;
};

}  // namespace

void read_t1_arguments(const JsonPlace& kernel, const Definitions& definitions,
                       ProblemDefinition& problem) {
  T1ArgumentReader reader(definitions, problem);
  for (const JsonPlace& item : kernel.items("Arguments")) reader.read(item);
  for (const JsonPlace& item : kernel.items("ReferenceArguments")) reader.read_expected(item);
}

}  // namespace hiptune
