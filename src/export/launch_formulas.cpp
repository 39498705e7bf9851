#include "export/launch_formulas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "export/condition_code.hpp"
#include "export/string_literal.hpp"

namespace hiptune {
namespace {

class FormulaWriter {
 public:
  FormulaWriter(const Instance& instance, const Assignment& parameters)
      : instance_(instance), scope_(instance.scope_with(parameters)) {
    for (const auto& size : instance.sizes()) sizes_.push_back(size.first);
    scope_["repetition"] = 0;
  }

  std::string statement(const LaunchRule& rule, const Program& program) const {
    const std::string when = rule.when ? condition_code(*rule.when, scope_, sizes_) : "true";
    if (!rule.timed || when == "false") return {};
    const std::string name = kernel_name(rule.kernel, instance_.problem().parameters, scope_);
    const auto kernel = std::ranges::find(program.kernels, name, &CompiledKernel::name);
    // None of the sizes that were checked has needed this kernel.
    if (kernel == program.kernels.end()) return fmt::format("  if ({}) s.fail();\n", when);
    if (rule.repeat || rule.cooperative || !rule.cluster.empty())
      throw Error(fmt::format("{} is repeated, cooperative or in clusters", name));
    std::vector<std::string> operands;
    for (const std::string& argument : rule.arguments.value())
      operands.push_back(operand(instance_.problem().argument(argument)));
    return fmt::format("  if ({}) add(launches, {{{}, {}, {}, extent({}, s), {{{}}}}});\n", when,
                       string_literal(kernel->symbol), extent(rule.grid), extent(rule.block),
                       number(rule.shared_bytes), fmt::join(operands, ", "));
  }

 private:
  std::string number(const Expression& expression) const {
    return formula_code(expression, scope_, sizes_);
  }

  std::string extent(const std::vector<Expression>& dimensions) const {
    std::vector<std::string> parts(3, "1");
    for (std::size_t i = 0; i < dimensions.size(); ++i)
      parts[i] = fmt::format("extent({}, s)", number(dimensions[i]));
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }

  std::string scalar_bytes(const Expression& value, ElementType type) const {
    if (std::ranges::find_first_of(value.names(), sizes_) == value.names().end())
      return string_view_literal(encode_argument(type, value.evaluate(scope_)));
    if (is_integer(type))
      return fmt::format("bytes_of<std::{}_t>({})", name_of(type), number(value));
    if (type != ElementType::float32 && type != ElementType::float64)
      throw Error(fmt::format("a scalar of type {} follows from the sizes", name_of(type)));
    return fmt::format("bytes_of<{}>({})", type == ElementType::float32 ? "float" : "double",
                       number(value));
  }

  std::string operand(const Argument& argument) const {
    const ElementType type = element_type_of(argument, instance_.precision().type, scope_);
    const std::string name = string_view_literal(argument.name);
    if (const auto* scalar = argument.as<ScalarArgument>())
      return fmt::format("{{{}, {}, 0}}", name, scalar_bytes(scalar->value, type));
    if (const auto* buffer = argument.as<BufferArgument>())
      return fmt::format("{{{}, {{}}, {}.0 * {}}}", name, bytes_of(type), number(buffer->count));
    if (argument.as<NullArgument>() != nullptr)
      return fmt::format("{{{}, bytes_of<std::uintptr_t>(0), 0}}", name);
    throw Error(fmt::format("{} is no scalar or plain pointer", argument.name));
  }

  const Instance& instance_;
  Scope scope_;
  std::vector<std::string> sizes_;
};

}  // namespace

std::string launch_statements(const Instance& instance, const Assignment& parameters,
                              const Program& program) {
  const ValidatedProblem& problem = instance.problem();
  if (problem.host.prepare || problem.host.derive || !program.variables.empty())
    throw Error("it has host functions, or buffers that are copied to variables");
  const FormulaWriter writer(instance, parameters);
  std::string statements;
  for (const LaunchRule& rule : problem.launches) statements += writer.statement(rule, program);
  return statements;
}

}  // namespace hiptune
