#include "problem/static_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "problem/compiler_options.hpp"

namespace hiptune {
namespace {

/// What a parameter or a member must be to take an argument.
struct Expectation {
  /// Each is a list of the last arguments of Signature::hiptune_fits, and one of them must hold.
  std::vector<std::string> tests;
  std::string words;

  std::string condition(std::string_view signature, std::size_t count, std::size_t place) const {
    std::vector<std::string> calls;
    calls.reserve(tests.size());
    for (const std::string& test : tests)
      calls.push_back(fmt::format("{}::hiptune_fits({}, {}, {})", signature, count, place, test));
    return fmt::format("{}", fmt::join(calls, " || "));
  }
};

class SignatureChecker {
 public:
  SignatureChecker(const CodeRequest& request, const Workloads& workloads) : request_(request) {
    for (const std::optional<Workload>& workload : workloads) {
      // Another call's arguments have names and types of their own.
      if (!workload || workload->is_of_other_call) continue;
      for (const LaunchSpec& launch : workload->launches) {
        kernels_.insert(launch.kernel);
        for (const ArgumentSpec& argument : launch.arguments)
          specs_.emplace(argument.name, &argument);
      }
    }
  }

  std::string run() && {
    for (const LaunchRule& launch : request_.launches) {
      const std::string kernel =
          kernel_name(launch.kernel, request_.problem.parameters, request_.scope);
      const auto is_given = [&](const std::string& name) { return specs_.contains(name); };
      if (kernels_.contains(kernel) && std::ranges::all_of(*launch.arguments, is_given))
        check_launch(*launch.arguments, kernel);
    }
    return std::move(text_);
  }

 private:
  void require(std::string_view condition, std::string_view otherwise) {
    text_ += fmt::format("static_assert({}, \"{}\");\n", condition, otherwise);
  }

  /// `type` names the type that receives the argument.
  Expectation expectation(const ArgumentSpec& spec, std::string_view type) const {
    const Argument& argument = request_.problem.argument(spec.name);
    if (spec.kind == ArgumentSpec::Kind::tensor_map)
      return {{fmt::format("false, 'o', {}", size_of(spec))}, "a tensor map"};
    // A texture object is a number on NVIDIA and a pointer on AMD.
    if (spec.kind == ArgumentSpec::Kind::texture)
      return {{"false, 'i', 8", "true, 'x', 0"}, "a texture"};
    if (spec.kind == ArgumentSpec::Kind::table) return {{"true, 'x', 0"}, "a table of pointers"};
    if (spec.kind == ArgumentSpec::Kind::structure)
      return {{fmt::format("false, 'o', sizeof({})", type)}, "a struct"};
    if (argument.as<NullArgument>() != nullptr) return {{"true, 'o', 1"}, "a null pointer"};
    if (argument.as<PointerArgument>() != nullptr) return {{"true, 'o', 1"}, "a pointer"};
    const ElementType element = element_type_of(argument, request_.precision.type, request_.scope);
    const char code = is_integer(element) ? 'i' : 'f';
    if (spec.kind == ArgumentSpec::Kind::address) {
      const bool is_raw = role_of(argument) == Role::workspace || bytes_of(element) == 1;
      return {{fmt::format("true, '{}', {}", is_raw ? 'o' : code, bytes_of(component_of(element)))},
              fmt::format("a buffer of {}", name_of(element))};
    }
    if (const std::size_t length = spec.bytes.size() / bytes_of(element); length > 1)
      return {{fmt::format("false, 'o', {}", spec.bytes.size())},
              fmt::format("{} values of {}", length, name_of(element))};
    return {{fmt::format("false, '{}', {}", is_complex(element) ? 'o' : code, bytes_of(element))},
            fmt::format("a scalar of {}", name_of(element))};
  }

  void check_launch(const std::vector<std::string>& names, const std::string& kernel) {
    const std::size_t count = names.size();
    const std::string signature =
        fmt::format("hiptune_signature_of<decltype({})>", address_expression(kernel));
    const std::string given =
        fmt::format("arguments than the {} that it is given ({})", count, fmt::join(names, ", "));
    require(fmt::format("{}::hiptune_count <= {}", signature, count),
            "the kernel takes more " + given);
    require(fmt::format("{}::hiptune_count >= {}", signature, count),
            "the kernel takes fewer " + given);
    for (std::size_t i = 0; i < count; ++i) {
      const ArgumentSpec& spec = *specs_.at(names[i]);
      const std::string type = fmt::format("hiptune_parameter<{}, decltype({})>::hiptune_type", i,
                                           address_expression(kernel));
      const Expectation expected = expectation(spec, type);
      const std::string subject =
          fmt::format("argument {}, {}, is {}", i + 1, spec.name, expected.words);
      // Without the header of the proofs, the type has no name.
      if (!request_.source.is_adapted && spec.kind == ArgumentSpec::Kind::structure) continue;
      require(expected.condition(signature, count, i),
              subject + ", which the kernel does not take there");
      if (!request_.source.is_adapted) continue;
      if (spec.kind == ArgumentSpec::Kind::address || spec.kind == ArgumentSpec::Kind::table)
        require(fmt::format("hiptune_holds_address<{}>", type),
                subject +
                    ", but the kernel takes a struct by value there; give the argument the type "
                    "'struct'");
      if (spec.kind == ArgumentSpec::Kind::structure) check_members(spec, type);
    }
  }

  void check_members(const ArgumentSpec& structure, const std::string& type) {
    const std::vector<StructField>& fields =
        request_.problem.argument(structure.name).as<StructArgument>()->fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const ArgumentSpec& part = structure.parts[i];
      const std::string finder = fmt::format("hiptune_member_{}", members_++);
      text_ += fmt::format("HIPTUNE_FIND_MEMBER({}, {})\n", finder, fields[i].member);
      const std::string member = fmt::format("{}<{}>", finder, type);
      const std::string subject =
          fmt::format("the member {} of {}", fields[i].member, structure.name);
      if (!fields[i].offset)
        require(
            member + "::hiptune_offset >= 0",
            subject +
                " is not a public member of the kernel's struct; a private one needs an 'offset'");
      require(
          fmt::format("{0}::hiptune_offset < 0 || {0}::hiptune_offset == {1}", member, part.offset),
          fmt::format(
              "{} does not lie at byte {}; list all members in their order, or give its 'offset'",
              subject, part.offset));
      const Expectation expected = expectation(part, {});
      require(
          fmt::format(
              "{}::hiptune_offset < 0 || {}", member,
              expected.condition(
                  fmt::format("hiptune_signature_of<void (*)({}::hiptune_type)>", member), 1, 0)),
          fmt::format("{} is given {}, which it cannot hold", subject, expected.words));
      require(fmt::format("sizeof({}) >= {}", type, part.offset + size_of(part)),
              subject + " ends past the kernel's struct");
    }
  }

  const CodeRequest& request_;
  std::set<std::string> kernels_;
  std::map<std::string, const ArgumentSpec*> specs_;
  std::string text_;
  int members_ = 0;
};

/// A macro's argument can hold neither a lone bracket nor the start of a comment.
bool fits_in_a_macro_call(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (depth < 0) return false;
  }
  return depth == 0 && text.find("//") == text.npos && text.find("/*") == text.npos;
}

}  // namespace

std::string signature_checks(const CodeRequest& request, const Workloads& workloads) {
  return SignatureChecker(request, workloads).run();
}

std::string value_checks(const Assignment& macros) {
  std::string text;
  for (const auto& [name, value] : macros) {
    if (!fits_in_a_macro_call(macro_text(value))) continue;
    text += fmt::format(
        "#ifdef {0}\nstatic_assert(hiptune_same(HIPTUNE_TEXT({0}), HIPTUNE_TEXT({1})), \"a header "
        "defines the parameter {0} anew, as \" HIPTUNE_TEXT({0}) \"; put its folder in "
        "'include_paths', or the #define under #ifndef\");\n#endif\n",
        name, macro_text(value));
  }
  return text;
}

}  // namespace hiptune
