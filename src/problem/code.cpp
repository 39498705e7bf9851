#include "problem/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "problem/compiler_options.hpp"
#include "problem/static_checks.hpp"
#include "source/text_edits.hpp"
#include "source/tokens.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

Assignment parameter_macros(const CodeRequest& request) {
  std::vector<std::string> others = request.source.template_parameters;
  if (!request.style.template_arguments_are_macros) {
    for (std::string& name :
         template_argument_macros(request.problem, request.source, request.launches))
      others.push_back(std::move(name));
  }
  std::ranges::copy(request.problem.edit_parameters, std::back_inserter(others));
  Assignment macros = request.macros;
  std::erase_if(macros,
                [&](const auto& macro) { return std::ranges::count(others, macro.first) > 0; });
  return macros;
}

bool names_a_header(std::string_view option) {
  return option.starts_with("-i") || option.find("include") != std::string_view::npos;
}

bool shapes_a_launch(const std::vector<LaunchRule>& launches, const std::string& parameter) {
  const auto reads = [&](const Expression& rule) {
    return std::ranges::count(rule.names(), parameter) > 0;
  };
  return std::ranges::any_of(launches, [&](const LaunchRule& launch) {
    return std::ranges::any_of(launch.block, reads) || std::ranges::any_of(launch.grid, reads) ||
           reads(launch.shared_bytes);
  });
}

/// A parameter that is neither in the source nor in a launch may be meant for a library's header.
bool is_unread(const std::string& parameter, const CodeRequest& request,
               const CompilerOptions& options) {
  const auto has_it = [&](const std::string& text) {
    return text.find(parameter) != std::string::npos;
  };
  const bool may_reach_header =
      request.source.includes_libraries || parameter == "NDEBUG" || parameter.starts_with('_');
  return std::ranges::count(request.source.unread_parameters, parameter) > 0 &&
         (!may_reach_header || shapes_a_launch(request.problem.launches, parameter)) &&
         std::ranges::none_of(request.problem.launches, has_it, &LaunchRule::kernel) &&
         std::ranges::none_of(options.macros, has_it, &MacroOption::line) &&
         std::ranges::none_of(options.others, has_it) &&
         std::ranges::none_of(options.others, names_a_header);
}

/// Configurations that differ only in unread parameters then share one compile. The macros stay,
/// since the host code that an offline compiler sees may need them.
void fix_unread_values(Assignment& macros, const CodeRequest& request,
                       const CompilerOptions& options) {
  for (auto& [name, value] : macros) {
    if (!is_unread(name, request, options)) continue;
    const auto own = request.source.own_values.find(name);
    const Value listed = std::ranges::find(request.problem.parameters, name, &ParameterRule::name)
                             ->values.evaluate(request.scope);
    value = own != request.source.own_values.end() && own->second.size() == 1 &&
                    value_from_text(*own->second.begin()).is_number()
                ? value_from_text(*own->second.begin())
            : listed.is_list() ? listed.list().at(0)
                               : listed;
  }
}

/// The macros go in the text, since -D flags would also reach the compiler's own headers.
std::string text_for(const CodeRequest& request, const CompilerOptions& options,
                     const Workloads& workloads) {
  static const std::string kSignatures =
      embedded_source("src/backends/embedded/headers/signature.hpp");
  static const std::string kAfterImplicit =
      embedded_source("src/backends/embedded/headers/after_implicit.hpp");
  static const std::string kProofs = embedded_source("src/backends/embedded/headers/proofs.hpp");
  const SourceText& form = request.source.form_for(request.style.compiler);
  const bool needs_stand_ins = request.source.is_adapted && !request.style.is_offline();
  Assignment proved = parameter_macros(request);
  fix_unread_values(proved, request, options);
  std::string macros = "#line 1 \"the parameters' macros\"\n";
  if (!request.problem.precisions.empty())
    macros += fmt::format("#define PRECISION {}\n", request.precision.code);
  for (const auto& [name, value] : proved)
    macros += fmt::format("#define {} {}\n", name, macro_text(value));
  std::string for_libraries;
  for (const MacroOption& option : options.macros) {
    const auto is_it = [&](const auto& macro) { return macro.first == option.name; };
    if (std::ranges::none_of(request.macros, is_it)) {
      (form.library_includes.empty() ? macros : for_libraries) += option.line;
    } else if (option.is_computed) {
      // A fixed value, as a build's own flags have it, gives way to the tuner's. A computed one is
      // meant.
      macros += option.line;
      std::erase_if(proved, is_it);
    }
  }
  return for_libraries + form.missing_header_checks + form.library_includes + kSignatures +
         (needs_stand_ins ? request.source.stand_ins + kAfterImplicit : "") + macros + form.text +
         (request.source.is_adapted ? '\n' + kProofs : "") + "\n#line 1 \"launches\"\n" +
         signature_checks(request, workloads) +
         (request.source.is_adapted ? value_checks(proved) : "");
}

}  // namespace

std::vector<std::string> template_argument_macros(const ValidatedProblem& problem,
                                                  const Source& source,
                                                  const std::vector<LaunchRule>& launches) {
  std::vector<std::string> names;
  for (const ParameterRule& parameter : problem.parameters) {
    const auto has_it = [&](const LaunchRule& launch) {
      return mentions(
          tokens_of(std::string_view(launch.kernel)
                        .substr(std::min(launch.kernel.find('<'), launch.kernel.size()))),
          parameter.name);
    };
    // A reference shares the source, so the tuned kernels' template arguments count for it too.
    if ((std::ranges::any_of(launches, has_it) || std::ranges::any_of(problem.launches, has_it)) &&
        std::ranges::count(source.template_parameters, parameter.name) == 0 &&
        !problem.edit_parameters.contains(parameter.name))
      names.push_back(parameter.name);
  }
  return names;
}

CodeStyles styles_for(const ValidatedProblem& problem, const Source& source,
                      const std::vector<LaunchRule>& launches, CompilerKind wanted) {
  using enum CompilerKind;
  if (wanted == runtime && !source.runtime_fault.empty())
    throw InputError(fmt::format("{}. Only {} offline takes it", source.runtime_fault,
                                 option_name("Options::compiler")));
  CodeStyles styles{.reason = wanted != automatic            ? "it was asked for"
                              : source.runtime_fault.empty() ? "it takes the source"
                                                             : source.runtime_fault};
  for (const CompilerKind kind : {runtime, offline}) {
    const bool may_take_it = kind == runtime ? source.runtime_fault.empty() : source.is_adapted;
    if (wanted != kind && (wanted != automatic || !may_take_it)) continue;
    styles.all.push_back({kind});
    if (source.is_adapted && !template_argument_macros(problem, source, launches).empty())
      styles.all.push_back({.compiler = kind, .template_arguments_are_macros = false});
  }
  return styles;
}

std::string kernel_name(const std::string& name, const std::vector<ParameterRule>& parameters,
                        const Scope& scope) {
  TextEdits edits(name);
  for (const std::string_view token : tokens_of(name)) {
    if (std::ranges::count(parameters, token, &ParameterRule::name) > 0)
      edits.replace(token, macro_text(scope.find(token)->second));
  }
  return edits.result();
}

Code code_for(const CodeRequest& request, const Workloads& workloads) {
  std::set<std::string> kernels;
  std::set<std::string> variables;
  for (const std::optional<Workload>& workload : workloads) {
    if (!workload) continue;
    for (const LaunchSpec& launch : workload->launches) kernels.insert(launch.kernel);
    for (const VariableSpec& copy : workload->variables) variables.insert(copy.variable);
  }
  const Source& source = request.source;
  const CompilerOptions options = options_for(request.problem, request.scope);
  Code code{.source = text_for(request, options, workloads),
            .kernels = {kernels.begin(), kernels.end()},
            .variables = {variables.begin(), variables.end()},
            .options = options.others,
            .includes_libraries = source.includes_libraries || source.includes_unknown_headers,
            .begins_with_libraries = !source.runtime.library_includes.empty(),
            .includes_other_files = request.style.is_offline() || source.includes_unknown_headers ||
                                    std::ranges::any_of(options.others, names_a_header)};
  // Without these folders the code is the same wherever the source lies, so the cache still has it
  // after a move.
  if (code.includes_other_files || code.includes_libraries) {
    code.include_paths = options.include_paths;
    code.include_paths.insert(code.include_paths.end(), source.include_paths.begin(),
                              source.include_paths.end());
  }
  return code;
}

}  // namespace hiptune
