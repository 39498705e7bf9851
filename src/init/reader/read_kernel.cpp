#include "init/reader/read_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "init/reader/host_launch.hpp"
#include "init/reader/layout.hpp"
#include "init/reader/settings.hpp"
#include "init/reader/templates.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune::reader {
namespace {

/// One kernel cannot be drafted, though another of the source may be.
struct UnfitKernel : InputError {
  using InputError::InputError;
};

/// A source as clang read it once. Cursors are valid only as long as their reading.
struct Reading {
  Reading(const ReadRequest& request, Additions added)
      : additions(std::move(added)), unit(request, additions), found(survey(unit)) {}

  Additions additions;
  TranslationUnit unit;
  Survey found;
};

std::string missing_header_hint(const TranslationUnit& unit) {
  const auto error = std::ranges::find_if(unit.errors(), &CompilerError::is_missing_header);
  return error == unit.errors().end() ? "" : error->text() + "; give its folder with -I";
}

std::vector<std::string> words_with_block(const TranslationUnit& unit) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::set<std::string> words;
  for (const std::string_view text : unit.own_texts()) {
    for (std::size_t at = 0; (at = text.find("BLOCK", at)) != text.npos;) {
      std::size_t start = at;
      while (start > 0 && is_part(text[start - 1])) --start;
      while (at < text.size() && is_part(text[at])) ++at;
      words.emplace(text.substr(start, at - start));
    }
  }
  return {words.begin(), words.end()};
}

/// Returns whether a kernel's code asks for a pointer's presence before it uses it. An assertion or
/// an early return is no such question, since there the kernel needs the pointer.
bool is_optional(const std::string& pointer, const std::string& code) {
  if (!is_identifier(pointer)) return false;
  const std::regex question(
      fmt::format(R"(if \({0}( != {1})?(\)| &&)|(\(|= ){0}( [!=]= {1})?\)? \? (?!void))", pointer,
                  "(nullptr|__null|0)"));
  return std::regex_search(code, question);
}

/// clang gives the chain of instantiations only with the first error in each, so an error without
/// one belongs to the same probe as the one before.
std::vector<std::vector<CompilerError>> errors_by_probe(const Reading& reading) {
  std::vector<std::vector<CompilerError>> errors(reading.additions.probes.size());
  std::optional<std::size_t> current;
  for (const CompilerError& error : reading.unit.errors()) {
    std::optional<std::size_t> own = reading.unit.probe_at(error.place);
    for (const Place& cause : error.causes) {
      if (const auto probe = reading.unit.probe_at(cause)) current = probe;
    }
    if (!own) own = current;
    if (own && *own < errors.size()) errors[*own].push_back(error);
  }
  return errors;
}

/// Reads the kernel at one index of the survey, which is the same in every reading.
class KernelReader {
 public:
  KernelReader(const ReadRequest& request, std::shared_ptr<const Reading> reading,
               std::size_t index)
      : request_(request), reading_(std::move(reading)), index_(index) {}

  KernelFacts run() {
    require_valid();
    Additions additions = reading_->additions;
    additions.macros = undefined_settings(code_of(kernel()), reading_->unit);
    if (!additions.macros.empty()) read_again(additions);
    const KernelUse use = choose_use();
    const KernelCode code = code_of(use.function);
    facts_.body = code.body;

    facts_.taken_names = words_with_block(reading_->unit);
    read_name_and_settings(use, code);
    read_parameters(use, code);
    read_constant_variables(code);
    read_launch(use, reading_->found, facts_);
    return std::move(facts_);
  }

 private:
  CXCursor kernel() const { return reading_->found.kernels.at(index_); }

  void read_again(Additions additions) {
    reading_ = std::make_shared<Reading>(request_, std::move(additions));
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw UnfitKernel(fmt::format("{}: the kernel {} {}", place_of(kernel()).text(),
                                  qualified_name(kernel()), cause));
  }

  void require_valid() const {
    const std::vector<CXCursor> parts = children_of(kernel());
    const auto is_invalid = [](CXCursor part) {
      return part.kind == CXCursor_ParmDecl && clang_isInvalidDeclaration(part) != 0;
    };
    if (clang_isInvalidDeclaration(kernel()) == 0 && std::ranges::none_of(parts, is_invalid))
      return;
    std::vector<std::string> causes;
    const auto own = std::ranges::find_if(reading_->unit.errors(), [&](const CompilerError& error) {
      return contains(kernel(), error.place);
    });
    if (own != reading_->unit.errors().end()) causes.push_back(own->text());
    if (std::string hint = missing_header_hint(reading_->unit); !hint.empty())
      causes.push_back(std::move(hint));
    refuse(fmt::format("has a signature that does not compile: {}", fmt::join(causes, ". ")));
  }

  KernelUse choose_use() {
    if (const std::size_t open = request_.kernel.find('<'); open != std::string::npos)
      return best_of({qualified_name(kernel()) + one_line(request_.kernel.substr(open))});
    for (const KernelUse& use : reading_->found.uses_of(kernel())) {
      if (name_of_instantiation(kernel(), use.function)) return with_definition(use);
    }
    if (kernel().kind != CXCursor_FunctionTemplate) return {.function = kernel()};
    guessed_arguments_ = true;
    return best_of(guessed_instantiations(kernel(), reading_->unit));
  }

  /// A launch may see only a declaration, whose parameters need have no names.
  static KernelUse with_definition(KernelUse use) {
    const CXCursor definition = clang_getCursorDefinition(use.function);
    if (clang_Cursor_isNull(definition) == 0) use.function = definition;
    return use;
  }

  /// Lets the compiler try these instantiations, and takes the first with the fewest errors. Some
  /// errors may be clang's alone, so they do not rule one out.
  KernelUse best_of(const std::vector<std::string>& instantiations) {
    const std::string advice =
        fmt::format("name them, as in --kernel '{}<...>'", spelling_of(kernel()));
    if (instantiations.empty()) refuse("has template arguments that cannot be guessed; " + advice);
    Additions additions = reading_->additions;
    additions.probes = instantiations;
    read_again(additions);
    const auto errors = errors_by_probe(*reading_);
    const std::vector<KernelUse> uses = reading_->found.uses_of(kernel());
    std::optional<KernelUse> best;
    std::size_t best_probe = 0;
    for (const KernelUse& use : uses) {
      const std::optional<std::size_t> probe = reading_->unit.probe_at(use.place);
      if (probe && (!best || errors.at(*probe).size() < errors[best_probe].size())) {
        best = use;
        best_probe = *probe;
      }
    }
    const std::string cause = errors[best_probe].empty() ? "" : errors[best_probe][0].message;
    if (!best) {
      refuse(fmt::format("does not take the arguments of {} ({}); {}", instantiations[0], cause,
                         advice));
    }
    if (guessed_arguments_) {
      facts_.notes.push_back(
          fmt::format("The template arguments of {} are guessed, as the source has no launch of it",
                      instantiations[best_probe]));
    }
    if (!cause.empty())
      facts_.notes.push_back("With these template arguments clang reports " +
                             errors[best_probe][0].text());
    const auto launch = std::ranges::find_if(
        uses, [&](const KernelUse& use) { return SameCursor()(use.function, best->function); });
    return with_definition(*launch);
  }

  void read_name_and_settings(const KernelUse& use, const KernelCode& code) {
    std::optional<InstantiationName> name = name_of_instantiation(kernel(), use.function);
    if (!name) refuse("has a template argument without a name");
    facts_.name = name->text;
    const auto& overloads = reading_->found.overloads;
    if (overloads.contains(facts_.name) && overloads.at(facts_.name).size() > 1)
      facts_.name += parameter_list_of(use.function);
    for (Setting& setting : name->settings) setting.is_own = !guessed_arguments_;
    for (const std::vector<Setting>& some :
         {name->settings, settings_of(kernel(), code, reading_->unit),
          reading_->additions.macros}) {
      for (const Setting& setting : some) {
        if (std::ranges::count(facts_.settings, setting.name, &Setting::name) == 0)
          facts_.settings.push_back(setting);
      }
    }
  }

  void read_parameters(const KernelUse& use, const KernelCode& code) {
    const std::string own_code = printed(use.function, Printing::with_body);
    for (const CXCursor declaration : arguments_of(use.function)) {
      std::string name = spelling_of(declaration);
      if (name.empty()) name = fmt::format("argument_{}", facts_.parameters.size() + 1);
      ParameterFacts parameter =
          describe_parameter(name, clang_getCursorType(declaration), code, facts_.notes);
      Slot& slot = parameter.whole;
      // Leaving out an optional output would leave less to verify.
      if (use.arguments.empty() && slot.kind == Slot::Kind::pointer && slot.is_read_only &&
          is_optional(name, own_code))
        slot.kind = Slot::Kind::null;
      if (const auto fallback = default_argument(declaration)) {
        if (slot.kind == Slot::Kind::pointer) slot.kind = Slot::Kind::null;
        if (slot.kind == Slot::Kind::numbers) slot.value = constant_text(*fallback);
      }
      facts_.parameters.push_back(std::move(parameter));
    }
  }

  /// The bound of an array is an expression of its declaration too, but has no `=` before it.
  static std::optional<CXCursor> default_argument(CXCursor parameter) {
    if (printed(parameter, Printing::with_body).find(" = ") == std::string::npos)
      return std::nullopt;
    return last_expression_in(parameter);
  }

  void read_constant_variables(const KernelCode& code) {
    for (const CXCursor variable : code.globals) {
      const CXType type = clang_getCursorType(variable);
      const std::optional<CXCursor> start = last_expression_in(variable);
      const bool is_initialised =
          start && (start->kind == CXCursor_InitListExpr ||
                    printed(variable, Printing::with_body).find(" = ") != std::string::npos);
      if (!has_child(variable, CXCursor_CUDAConstantAttr) || is_initialised ||
          clang_Type_getSizeOf(type) <= 0)
        continue;
      facts_.constant_variables.push_back(describe_memory(type, code));
      facts_.constant_variables.back().name = qualified_name(variable);
    }
  }

  const ReadRequest& request_;
  std::shared_ptr<const Reading> reading_;
  std::size_t index_;
  bool guessed_arguments_ = false;
  KernelFacts facts_;
};

/// A library that needs C++20 says so with an #error.
bool demands_cpp20(const CompilerError& error) {
  return !error.is_in_system_header && error.message.find("C++20") != std::string::npos;
}

bool may_be_cpp20(const CompilerError& error) {
  static const std::regex kSign(
      "'(concept|consteval|constinit|requires|char8_t)'|in namespace 'std'|'auto' not allowed");
  return !error.is_in_system_header && std::regex_search(error.message, kSign);
}

/// C++17 comes first, and stays where C++20 is no better, as libclang 14 crashes on some libraries'
/// C++20 code.
std::shared_ptr<const Reading> first_reading(const ReadRequest& request) {
  auto older = std::make_shared<const Reading>(request, Additions());
  const auto signs = [](const Reading& reading) {
    return std::ranges::count_if(reading.unit.errors(), may_be_cpp20);
  };
  if (signs(*older) == 0 || std::ranges::any_of(older->unit.errors(), demands_cpp20)) return older;
  try {
    auto newer = std::make_shared<const Reading>(request, Additions{.cpp20 = true});
    return signs(*newer) < signs(*older) ? newer : older;
  } catch (const InputError&) {
    return older;
  }
}

bool needs_cpp20(const Reading& reading) {
  return reading.additions.cpp20 || std::ranges::any_of(reading.unit.errors(), demands_cpp20);
}

/// Returns the indices of the kernels that the request allows.
std::vector<std::size_t> candidates(const ReadRequest& request, const Reading& reading) {
  const std::string wanted(trimmed(request.kernel.substr(0, request.kernel.find('<'))));
  std::vector<std::string> names;
  std::vector<std::size_t> indices;
  for (const CXCursor kernel : reading.found.kernels) {
    const std::string name = qualified_name(kernel);
    if (wanted.empty() || name == wanted || name.ends_with("::" + wanted))
      indices.push_back(names.size());
    names.push_back(name);
  }
  if (names.empty()) {
    const std::string hint = missing_header_hint(reading.unit);
    throw InputError(fmt::format("{}: it defines no __global__ function{}{}", request.source,
                                 hint.empty() ? "" : ". ", hint));
  }
  if (indices.empty())
    throw InputError(fmt::format("{}: {}", request.source, unknown_name("kernel", wanted, names)));
  // The arguments of a template may not tell it from the others of its name.
  std::ranges::stable_partition(indices, [&](std::size_t index) {
    return std::ranges::count(names, names[index]) == 1 ||
           reading.found.kernels[index].kind != CXCursor_FunctionTemplate;
  });
  return indices;
}

}  // namespace

KernelFacts read_kernel(const ReadRequest& request) {
  const std::shared_ptr<const Reading> reading = first_reading(request);
  std::vector<std::string> refusals;
  for (const std::size_t index : candidates(request, *reading)) {
    try {
      KernelFacts facts = KernelReader(request, reading, index).run();
      facts.needs_cpp20 = needs_cpp20(*reading);
      for (const std::string& refusal : refusals) facts.notes.push_back("Passed over " + refusal);
      if (std::string hint = missing_header_hint(reading->unit); !hint.empty())
        facts.notes.push_back(std::move(hint));
      return facts;
    } catch (const UnfitKernel& unfit) {
      refusals.emplace_back(unfit.what());
    }
  }
  throw InputError(refusals[0]);
}

}  // namespace hiptune::reader
