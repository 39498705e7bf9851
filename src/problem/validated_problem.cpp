#include "problem/validated_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/argument_validation.hpp"
#include "problem/code.hpp"
#include "problem/compile_commands.hpp"
#include "problem/compiler_options.hpp"
#include "problem/definition_hash.hpp"
#include "problem/source_edits.hpp"
#include "source/kernels.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxParameters = 64;

std::size_t count_buffers(const ProblemDefinition& problem, bool (*counts)(const BufferArgument&)) {
  return std::ranges::count_if(problem.arguments, [&](const Argument& argument) {
    const auto* buffer = argument.as<BufferArgument>();
    return buffer != nullptr && counts(*buffer);
  });
}

std::size_t count_results(const ProblemDefinition& problem) {
  return count_buffers(problem, [](const BufferArgument& buffer) {
    return is_result(buffer.role) && buffer.is_compared;
  });
}

std::size_t count_expected(const ProblemDefinition& problem) {
  return count_buffers(problem,
                       [](const BufferArgument& buffer) { return buffer.expected.has_value(); });
}

/// Leaves out what reaches the kernel through a symbol, a struct or a table of pointers.
std::vector<std::string> default_arguments(const ProblemDefinition& problem) {
  std::vector<std::string> names;
  for (const Argument& argument : problem.arguments) {
    if (const auto* structure = argument.as<StructArgument>()) {
      for (const StructField& field : structure->fields) std::erase(names, field.argument);
    }
    if (const auto* pointer = argument.as<PointerArgument>()) std::erase(names, pointer->buffer);
    if (const auto* table = argument.as<PointerTableArgument>()) {
      for (const std::string& entry : table->buffers) std::erase(names, entry);
    }
    const auto* buffer = argument.as<BufferArgument>();
    if (buffer == nullptr || buffer->symbol.empty()) names.push_back(argument.name);
  }
  return names;
}

/// The text is in another language, so it is only hashed and searched for numbers.
Source external_source(const std::string& text) {
  return {.runtime = {.text = text}, .hash = content_hash(text)};
}

class ProblemValidator {
 public:
  explicit ProblemValidator(const ProblemDefinition& definition)
      : problem_{definition},
        words_(definition.leniency.parameters_anywhere, definition.has_arrays()) {}

  ValidatedProblem run(Needed needed) && {
    if (problem_.origin.file.empty()) problem_.origin.file = problem_.name;
    // The name becomes part of the results file's name.
    const std::string& name = problem_.name;
    if (name.empty() || name != one_line(name) || name.find('/') != std::string::npos)
      fail_at(place("name"), "the name must be one line, with no '/'");
    problem_.description = one_line(problem_.description);
    check_sizes();
    for (const auto& [word, meaning] : problem_.definitions)
      words_.define(word, meaning, place("definitions." + word));
    check_space();
    if (problem_.objectives.size() > 2) fail_at(place("objective"), "give one objective, or two");
    if (needed == Needed::everything || !problem_.leniency.space_alone) check_kernel();
    return std::move(problem_);
  }

 private:
  std::string place(std::string_view key) const {
    return fmt::format("{}: {}", problem_.origin.file.string(), one_line(key));
  }

  std::string place(std::string_view key, std::size_t index) const {
    return fmt::format("{}[{}]", place(key), index);
  }

  void check_sizes() {
    std::vector<std::string> names;
    for (const auto& [name, size] : problem_.sizes) {
      words_.add_fixed(name, place("sizes." + name));
      Expression::constant(size, place("sizes." + name)).integer({}, 1);
      names.push_back(name);
    }
    const auto require_size = [&](const std::string& name, const std::string& where) {
      if (std::ranges::count(names, name) == 0) fail_at(where, unknown_name("key", name, names));
    };
    for (const std::string& name : problem_.choices) require_size(name, place("choices"));
    for (const auto& [name, size] : problem_.cpu_sizes) {
      require_size(name, place("cpu_sizes"));
      Expression::constant(size, place("cpu_sizes." + name)).integer({}, 1);
    }
    for (std::size_t i = 0; i < problem_.also_check.size(); ++i) {
      for (auto& [name, size] : problem_.also_check[i]) {
        require_size(name, place("also_check", i));
        size = size.placed(place("also_check", i) + '.' + name);
      }
    }
  }

  void check_space() {
    if (problem_.parameters.size() > kMaxParameters)
      fail_at(place("parameters"), fmt::format("more than {} parameters", kMaxParameters));
    for (auto& [name, values] : problem_.parameters) {
      const std::string where = values.placed(place("parameters." + name)).where();
      if (name == "PRECISION" && !problem_.precisions.empty()) fail_at(where, "this name is taken");
      words_.add_varying(name, where);
      words_.resolve_fixed(values, where);
    }
    for (std::size_t i = 0; i < problem_.constraints.size(); ++i)
      words_.resolve_varying(problem_.constraints[i], place("constraints", i));
  }

  void check_kernel() {
    if (!problem_.origin.kernel_fault.empty()) throw InputError(problem_.origin.kernel_fault);
    const std::string file = problem_.origin.file;
    check_compiler_options();
    if (problem_.source.empty()) fail_at(file, "the key 'source' is missing");
    if (!problem_.compile_commands.empty()) add_build_flags();
    validate_edits(problem_, words_);
    problem_.source_options = options_for_source(problem_.parameters);
    problem_.kernel_source = problem_.host.compiler
                                 ? external_source(problem_.source_text.value_or(""))
                                 : load(problem_.source, problem_.source_options,
                                        place(problem_.origin.source_key), problem_.source_text);
    for (const std::string& word : problem_.host.derived_names) words_.add_fixed(word, file);
    for (const std::string& word : problem_.host.prepared_names) words_.add_varying(word, file);
    validate_arguments(problem_, words_);
    check_launches(problem_.launches, problem_.kernel_source, "launch");
    for (OtherCall& call : problem_.other_calls) {
      std::swap(call.arguments, problem_.arguments);
      validate_arguments(problem_, words_);
      check_launches(call.launches, problem_.kernel_source, "other_calls.launch");
      if (problem_.reference || problem_.host.reference || problem_.host.callback ||
          count_expected(problem_) < count_results(problem_))
        fail_at(place("other_calls"), "each result needs 'expected', and the problem no reference");
      std::swap(call.arguments, problem_.arguments);
    }
    if (auto& reference = problem_.reference) {
      if (reference->source)
        problem_.reference_source =
            load(*reference->source, options_for_source({}), place("reference.source"));
      check_launches(reference->launches, problem_.source_of_reference(), "reference");
    }
    require_one_judge();
    if (problem_.blas) list_arguments(*problem_.blas, place("blas"));
    if (problem_.flops) words_.resolve_fixed(*problem_.flops, place("flops"));
    if (problem_.bytes) words_.resolve_fixed(*problem_.bytes, place("bytes"));
    if (problem_.any_size && problem_.also_check.empty())
      fail_at(place("any_size"), "give 'also_check' the sizes that are to stand for all others");
    problem_.definition_hash = definition_hash_of(problem_);
  }

  /// Headers are spliced in before any compiler runs, so a -I that always holds is an include path.
  void check_compiler_options() {
    std::size_t index = 0;
    for (CompilerOptionRule& option : std::exchange(problem_.compiler_options, {})) {
      option.text = one_line(option.text);
      if (option.when) words_.resolve_varying(*option.when, place("compiler_options", index));
      std::vector<std::string> parts = split_options(option.text);
      const std::size_t folders = std::erase_if(parts, [&](std::string_view part) {
        const bool always = part.starts_with("-I") && !option.when && part.find('{') == part.npos;
        if (always) problem_.include_paths.emplace_back(trimmed(part.substr(2)));
        return always;
      });
      if (folders > 0) option.text = fmt::format("{}", fmt::join(parts, " "));
      if (folders == 0 || !parts.empty()) problem_.compiler_options.push_back(std::move(option));
      ++index;
    }
  }

  void add_build_flags() {
    const Path folder = problem_.origin.file.parent_path();
    try {
      build_ = read_build_flags(folder / problem_.compile_commands, folder / problem_.source);
    } catch (const InputError& error) {
      fail_at(place("compile_commands"), error.what());
    }
    std::vector<CompilerOptionRule> rules;
    rules.reserve(build_.options.size());
    for (const std::string& option : build_.options) rules.push_back({one_line(option)});
    problem_.compiler_options.insert(problem_.compiler_options.begin(), rules.begin(), rules.end());
    problem_.include_paths.insert(problem_.include_paths.end(), build_.include_paths.begin(),
                                  build_.include_paths.end());
  }

  SourceOptions options_for_source(const std::vector<ParameterRule>& parameters) const {
    const Path folder = problem_.origin.file.parent_path();
    SourceOptions options{.system_include_paths = build_.system_include_paths,
                          .forced_includes = build_.forced_includes};
    for (const Path& include : problem_.include_paths)
      options.include_paths.push_back(folder / include);
    for (const ParameterRule& rule : parameters) {
      if (!problem_.edit_parameters.contains(rule.name)) options.parameters.push_back(rule.name);
    }
    options.template_arguments = template_argument_macros(problem_, {}, {});
    if (!problem_.excerpt) return options;
    options.excerpt_roots = names_in(problem_.arguments, problem_.launches);
    if (problem_.reference) options.excerpt_roots += names_in({}, problem_.reference->launches);
    for (const OtherCall& call : problem_.other_calls)
      options.excerpt_roots += names_in(call.arguments, call.launches);
    return options;
  }

  static std::string names_in(const std::vector<Argument>& arguments,
                              const std::vector<LaunchRule>& launches) {
    std::string names;
    for (const LaunchRule& launch : launches) names += launch.kernel + ' ';
    for (const Argument& argument : arguments) {
      if (const auto* buffer = argument.as<BufferArgument>()) names += buffer->symbol + ' ';
    }
    return names;
  }

  Source load(const Path& path, const SourceOptions& options, const std::string& where,
              const std::optional<std::string>& text = std::nullopt) const {
    const Path folder = problem_.origin.file.parent_path();
    try {
      return load_source(folder / path,
                         problem_.origin.is_embedded ? Storage::embedded : Storage::disk, options,
                         text);
    } catch (const InputError& error) {
      fail_at(where, error.what());
    }
  }

  void check_launches(std::vector<LaunchRule>& launches, const Source& source,
                      std::string_view key) const {
    if (launches.empty()) fail_at(place(key), "give at least one launch");
    for (std::size_t i = 0; i < launches.size(); ++i) {
      LaunchRule& launch = launches[i];
      if (launch.where.empty()) launch.where = place(key, i);
      if (source.is_adapted &&
          std::ranges::count(problem_.parameters, launch.kernel, &ParameterRule::name) == 0)
        require_kernel(source, launch.kernel, launch.where + '.' + problem_.origin.kernel_key);
      if (i == 0 ? !launch.timed : launch.timed && !launches[i - 1].timed)
        fail_at(launch.where + ".timed", "the launches that are not timed come after all that are");
      check_dimensions(launch.block, launch.where + ".block");
      check_dimensions(launch.grid, launch.where + ".grid");
      if (!launch.cluster.empty()) check_dimensions(launch.cluster, launch.where + ".cluster");
      words_.resolve_varying(launch.shared_bytes, launch.where + ".shared_bytes");
      if (launch.when) words_.resolve_varying(*launch.when, launch.where + ".when");
      if (launch.repeat) words_.resolve_varying(*launch.repeat, launch.where + ".repeat");
      list_arguments(launch, launch.where);
    }
  }

  void check_dimensions(std::vector<Expression>& dimensions, const std::string& where) const {
    if (dimensions.empty() || dimensions.size() > 3) fail_at(where, "give one to three dimensions");
    for (Expression& dimension : dimensions) words_.resolve_varying(dimension, where);
  }

  void list_arguments(LaunchRule& launch, const std::string& where) const {
    if (!launch.arguments) {
      launch.arguments = default_arguments(problem_);
    }
    for (std::size_t i = 0; i < launch.arguments->size(); ++i) {
      require_argument(problem_, (*launch.arguments)[i], "argument",
                       fmt::format("{}.arguments[{}]", where, i));
    }
  }

  void require_one_judge() const {
    const std::string where = place(problem_.reference ? "reference" : "arguments");
    const std::size_t stated = count_expected(problem_);
    if (problem_.is_verified() && !problem_.has_results())
      fail_at(where, "there is nothing to compare: no buffer has the role 'output' or 'inout'");
    if (problem_.host.callback && !problem_.also_check.empty())
      fail_at(place("also_check"), "a DeviceCallback serves only the tuned size");
    if (problem_.leniency.partial_results && !problem_.reference) return;
    if (stated > 0 && stated < count_results(problem_))
      fail_at(where, "give 'expected' for every output and inout, or for none");
    const std::array judges{stated > 0, problem_.reference.has_value(),
                            problem_.host.reference != nullptr, problem_.host.callback.has_value()};
    if (std::ranges::count(judges, true) > 1)
      fail_at(where, "give either one reference or 'expected' results");
  }

  ValidatedProblem problem_;
  Vocabulary words_;
  BuildFlags build_;
};

}  // namespace

ElementType element_type_of(const Argument& argument, ElementType real, const Scope& scope) {
  if (const auto* scalar = argument.as<ScalarArgument>()) return scalar->type.value_or(real);
  if (const auto* buffer = argument.as<BufferArgument>()) {
    const auto value = scope.find(buffer->type_parameter);
    if (value == scope.end()) return buffer->type.value_or(real);
    if (const std::optional<ElementType> type = type_spelt(value->second.display())) return *type;
    fail_at(
        argument.where + ".type",
        fmt::format("the value {} of {} is no type that a buffer can have, such as float or half",
                    value->second.display(), value->first));
  }
  if (const auto* prepared = argument.as<PreparedArgument>()) return prepared->type.value_or(real);
  return real;
}

std::optional<Role> role_of(const Argument& argument) {
  if (const auto* buffer = argument.as<BufferArgument>()) return buffer->role;
  return argument.as<PreparedArgument>() != nullptr ? std::optional(Role::input) : std::nullopt;
}

bool ValidatedProblem::is_verified() const {
  return reference || host.reference || host.callback || states_results();
}

bool ValidatedProblem::states_results() const { return count_expected(*this) > 0; }

std::optional<Source> ValidatedProblem::generated_source(const Assignment& configuration,
                                                         const Scope& scope) const {
  if (host.generate_source)
    return load_source(host.generate_source(configuration), Storage::disk, source_options);
  SourceOptions options = source_options;
  options.edited_files = edited_files(edits_for(*this, scope));
  if (options.edited_files.empty()) return std::nullopt;
  return load_source(origin.file.parent_path() / source, Storage::disk, options);
}

std::string ValidatedProblem::adapted_source_hash() const {
  return content_hash(kernel_source.runtime.library_includes + kernel_source.stand_ins +
                      kernel_source.whole_text());
}

bool ValidatedProblem::has_results() const { return count_results(*this) > 0; }

bool ValidatedProblem::varies(const BufferArgument& buffer) const {
  const auto is_varying = [&](const std::string& name) {
    return std::ranges::count(parameters, name, &ParameterRule::name) > 0;
  };
  return buffer.role == Role::workspace || !buffer.type_parameter.empty() ||
         (!leniency.parameters_anywhere && std::ranges::any_of(buffer.count.names(), is_varying));
}

const Argument& ValidatedProblem::argument(const std::string& argument_name) const {
  return *std::ranges::find(arguments, argument_name, &Argument::name);
}

ValidatedProblem validate(const ProblemDefinition& definition, Needed needed) {
  return ProblemValidator(definition).run(needed);
}

}  // namespace hiptune
