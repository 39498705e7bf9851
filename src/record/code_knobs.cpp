#include "record/code_knobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "source/directives.hpp"
#include "support/text.hpp"

namespace hiptune::record {
namespace {

struct Loop {
  Mention keyword;
  std::string_view text;
  int depth = 0;
  bool is_innermost = true;
};

/// Returns the place of the last token of the statement that begins at `at`.
std::size_t end_of_statement(Tokens tokens, std::size_t at) {
  while (at < tokens.size() && tokens[at] != ";" && tokens[at] != "{")
    at = (tokens[at] == "(" ? closer_of(tokens, at) : at) + 1;
  return std::min(at < tokens.size() && tokens[at] == "{" ? closer_of(tokens, at) : at,
                  tokens.size() - 1);
}

void add_loops(Tokens body, int depth, std::vector<Loop>& loops) {
  for (std::size_t at = 0; at + 1 < body.size(); ++at) {
    if ((body[at] != "for" && body[at] != "while") || body[at + 1] != "(") continue;
    const std::size_t end = end_of_statement(body, at);
    // The `while` of a `do` has no body.
    if (end == closer_of(body, at + 1) + 1) continue;
    Loop loop{{body, at}, span_of(body.subspan(at, end + 1 - at)), depth};
    for (Loop& outer : loops) {
      if (!lies_in(loop.text, outer.text)) continue;
      outer.is_innermost = false;
      ++loop.depth;
    }
    loops.push_back(loop);
  }
}

/// The host's compiler ignores these knobs, so the cpu backend has only the source's own value.
std::string on_gpu(std::string_view values) {
  return fmt::format("[0] if backend == 'cpu' else [0, {}]", values);
}

}  // namespace

std::string add_parameter(ProblemDefinition& problem, const std::string& name,
                          const std::string& values) {
  std::string own = name;
  for (int number = 2; std::ranges::count(problem.parameters, own, &ParameterRule::name) > 0;
       ++number)
    own = fmt::format("{}_{}", name, number);
  problem.parameters.push_back({own, values});
  return own;
}

void add_unrolling(const ProgramText& text, const SourceFunction& kernel,
                   ProblemDefinition& problem) {
  constexpr std::size_t kMostLoops = 5;
  std::vector<const SourceFunction*> own = text.reach_of(kernel);
  for (const SourceFunction& other : text.functions()) {
    if (!other.is_kernel || &other == &kernel) continue;
    for (const SourceFunction* shared : text.reach_of(other)) std::erase(own, shared);
  }
  std::vector<Loop> loops;
  for (const SourceFunction* function : own)
    add_loops(function->body, function == &kernel ? 0 : 1, loops);
  std::erase_if(loops, [&](const Loop& loop) {
    const std::string_view pragma = directive(loop.keyword[-1], "pragma").value_or("unroll");
    return !text.may_edit(loop.text) || !trimmed(text.indent_of(loop.text)).empty() ||
           !pragma.starts_with("unroll") || directive(loop.keyword[-1], "endif");
  });
  std::ranges::stable_sort(loops, std::greater(), [](const Loop& loop) {
    return std::tuple(loop.is_innermost, loop.depth, loop.text.size());
  });
  loops.resize(std::min(loops.size(), kMostLoops));
  for (const Loop& loop : loops) {
    const bool has_pragma = directive(loop.keyword[-1], "pragma").has_value();
    const std::string name =
        add_parameter(problem, fmt::format("UNROLL_{}", text.edit(loop.keyword[0], "", "1").line),
                      on_gpu(loop.is_innermost ? "1, 2, 4, 8, 16, 32" : "1, 2, 4, 8"));
    // The keyword goes with a new pragma, so that a changed file is noticed.
    problem.edits.push_back(
        has_pragma ? text.edit(trimmed(loop.keyword[-1]),
                               fmt::format("#pragma unroll {{{}}}", name), name + " != 0")
                   : text.edit(loop.keyword[0],
                               fmt::format("#pragma unroll {{{}}}\n{}{}", name,
                                           text.indent_of(loop.text), loop.keyword[0]),
                               name + " != 0"));
  }
}

void add_launch_bounds(const ProgramText& text, const SourceFunction& kernel,
                       const std::string& threads, ProblemDefinition& problem) {
  const Tokens head = kernel.tokens.first(kernel.tokens.size() - kernel.body.size());
  const auto may_have_bounds = [&](std::string_view word) {
    const NameDefinition* const macro = text.definition_of(word);
    return word == "__launch_bounds__" || word == "__maxnreg__" ||
           (macro != nullptr && mentions(macro->value, "__launch_bounds__"));
  };
  if (!text.may_edit(kernel.name) || std::ranges::any_of(head, may_have_bounds)) return;
  const std::string name =
      add_parameter(problem, "REGISTERS", on_gpu("32, 40, 48, 64, 80, 96, 128, 255"));
  problem.constraints.emplace_back(fmt::format(
      "{0} * ({1}) <= 65536 and ({0} == 0 or 32 * {0} * ({1}) >= 65536)", name, threads));
  // NVIDIA's second bound counts blocks per multiprocessor, and AMD's counts waves per SIMD.
  problem.edits.push_back(
      text.edit(kernel.name,
                fmt::format("__launch_bounds__({{{1}}}, {{65536 // ({0} * ({1})) if backend == "
                            "'nvidia' else min(8, 512 // {0})}}) {2}",
                            name, threads, kernel.name),
                name + " != 0"));
}

}  // namespace hiptune::record
