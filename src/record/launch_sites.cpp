#include "record/launch_sites.hpp"

#include <algorithm>
#include <charconv>
#include <regex>

#include "model/element_layout.hpp"

namespace hiptune::record {
namespace {

bool is_triple(const Mention& from, std::size_t step, std::string_view token) {
  const auto at = static_cast<std::ptrdiff_t>(step);
  return from[at] == token && from[at + 1] == token && from[at + 2] == token;
}

bool is_declaration(const Mention& name) {
  for (int step = -1; !name[step].empty() && name[step].find_first_of(";{}") != 0; --step) {
    if (name[step] == "__global__") return true;
  }
  return false;
}

std::optional<LaunchSite> site_at(const Mention& name) {
  LaunchSite site;
  const Tokens rest = name.all.subspan(name.at);
  std::size_t next = 1;
  if (name[1] == "<" && !is_triple(name, 1, "<")) {
    next = closer_of(rest, 1) + 1;
    if (next >= rest.size()) return std::nullopt;
    site.template_arguments = split_at_commas(rest.subspan(2, next - 3));
  }
  std::vector<Tokens> sizes;
  if (is_triple(name, next, "<")) {
    std::size_t end = next + 3;
    while (end < rest.size() && !is_triple(name, end, ">"))
      end = (rest[end] == "(" ? closer_of(rest, end) : end) + 1;
    if (end < rest.size()) sizes = arguments_in(rest.subspan(next + 3, end - next - 3));
  } else if (name[-2] == "hipLaunchKernelGGL" || name[-3] == "hipLaunchKernelGGL" ||
             name[-4] == "hipLaunchKernelGGL") {
    while (next < rest.size() && rest[next] == ")") ++next;
    if (next < rest.size() && rest[next] == ",") {
      const Tokens after = rest.subspan(next + 1);
      sizes = arguments_in(after.first(std::ranges::find(after, ";") - after.begin()));
    }
  }
  if (sizes.size() < 2) return std::nullopt;
  site.grid = sizes[0];
  site.block = sizes[1];
  if (sizes.size() > 2) site.shared_bytes = sizes[2];
  return site;
}

bool is_type_name(Tokens tokens) {
  return !tokens.empty() && std::ranges::all_of(tokens, [](std::string_view word) {
    return word == "const" || type_spelt(word);
  });
}

class FormulaReader {
 public:
  FormulaReader(const ProgramText& text, const LiteralTexts& replaced)
      : text_(text), replaced_(replaced) {}

  /// Within a call of ceil, a division is not one of integers.
  HostFormula read(Tokens tokens, bool is_real = false) {
    constexpr int kMostSteps = 200;
    HostFormula formula;
    if (++steps_ > kMostSteps) {
      is_too_long = true;
      return hidden(formula);
    }
    bool is_understood = !tokens.empty();
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Mention here{tokens, at};
      if (here[0] == "(") {
        const Tokens inside = take_brackets(tokens, at);
        if (!is_type_name(inside)) add(formula, "(", read(inside, is_real), ")");
      } else if (std::isdigit(static_cast<unsigned char>(here[0][0])) != 0) {
        add_number(formula, here[0]);
      } else if (is_identifier(here[0])) {
        add(formula, "(", read_name(tokens, at, is_real), ")");
      } else if ((here[0] == "<" || here[0] == ">") && here[1] == here[0]) {
        formula.text.append(here[0]).append(tokens[++at]);
      } else {
        is_understood = is_understood && here[0].find_first_of("+-*/%") == 0;
        formula.text += here[0] == "/" && !is_real ? "//" : here[0];
      }
    }
    return is_understood ? formula : hidden(formula);
  }

  bool is_too_long = false;

 private:
  static HostFormula hidden(HostFormula formula) {
    std::ranges::copy(formula.literals, std::back_inserter(formula.hidden_literals));
    return {.text = "n", .hidden_literals = formula.hidden_literals, .is_known = false};
  }

  static void add(HostFormula& formula, std::string_view before, const HostFormula& part,
                  std::string_view after) {
    const bool is_bare =
        before == "(" && after == ")" && part.text.find_first_of(" +-*/%<>") == std::string::npos;
    formula.text.append(is_bare ? "" : before).append(part.text).append(is_bare ? "" : after);
    std::ranges::copy(part.literals, std::back_inserter(formula.literals));
    std::ranges::copy(part.hidden_literals, std::back_inserter(formula.hidden_literals));
    formula.is_known = formula.is_known && part.is_known;
  }

  /// Returns what the bracket at `at` holds, and moves on to its closer.
  static Tokens take_brackets(Tokens tokens, std::size_t& at) {
    const std::size_t open = std::exchange(at, closer_of(tokens, at));
    return tokens.subspan(open + 1, at - open - 1);
  }

  void add_number(HostFormula& formula, std::string_view token) const {
    const std::optional<std::int64_t> number = integer_literal(token);
    if (number) formula.literals.push_back(token);
    formula.text += replaced_.contains(token.data()) ? replaced_.at(token.data())
                    : number                         ? std::to_string(*number)
                             : std::string(token.substr(0, token.find_first_of("fF")));
  }

  HostFormula read_name(Tokens tokens, std::size_t& at, bool is_real) {
    while (Mention{tokens, at}[1] == "::" && at + 2 < tokens.size()) at += 2;
    const Mention name{tokens, at};
    if (name[0] == "static_cast" && name[1] == "<") take_brackets(tokens, ++at);
    if (Mention{tokens, at}[1] == "(")
      return read_call(name[0], take_brackets(tokens, ++at), is_real);
    const NameDefinition* const definition = text_.definition_of(name[0]);
    if (definition != nullptr && definition->is_dim3 && name[1] == "." && name[2].size() == 1 &&
        name[2] >= "x" && name[2] <= "z") {
      at += 2;
      const Tokens axis = axes_of(text_, tokens.subspan(name.at, 1))[name[2][0] - 'x'];
      return axis.empty() ? HostFormula{"1"} : read(axis);
    }
    HostFormula formula = definition != nullptr ? read(definition->value) : hidden({});
    // What is unknown and fixed could only get in the way, as by a division that gives zero.
    const auto is_replaced = [&](std::string_view literal) {
      return replaced_.contains(literal.data());
    };
    if (!formula.is_known && !replaced_.empty() &&
        std::ranges::none_of(formula.literals, is_replaced))
      formula = hidden(formula);
    for (Mention end = name; end[1] == "." || end[1] == "[" || (end[1] == "-" && end[2] == ">");
         end.at = at) {
      if (end[1] == "[") {
        add(formula, "", read(take_brackets(tokens, ++at)), "");
      } else {
        at += end[1] == "." ? 2 : 3;
        if (Mention{tokens, at}[1] == "(") add(formula, "", read(take_brackets(tokens, ++at)), "");
      }
      formula = hidden(formula);
    }
    return formula;
  }

  HostFormula read_call(std::string_view function, Tokens inside, bool is_real) {
    static const std::regex kCeilingDivision(".*(ceil.*div|div.*ceil|div_?(round_?)?up|cdiv).*",
                                             std::regex::icase);
    const std::vector<Tokens> arguments = arguments_in(inside);
    HostFormula formula;
    if (function == "sizeof" && is_type_name(inside))
      return {std::to_string(
          bytes_of(*type_spelt(inside.back() == "const" ? inside[0] : inside.back())))};
    if (arguments.size() == 1 && (function == "static_cast" || type_spelt(function)))
      return read(inside, is_real);
    if (arguments.size() == 1 && (function == "ceil" || function == "ceilf")) {
      add(formula, "int(-(-(", read(inside, true), ") // 1))");
    } else if (arguments.size() == 2 &&
               std::regex_match(function.begin(), function.end(), kCeilingDivision)) {
      add(formula, "ceil_div(", read(arguments[0]), ", ");
      add(formula, "", read(arguments[1]), ")");
    } else {
      for (const Tokens argument : arguments) add(formula, "", read(argument), "");
      if (const NameDefinition* const macro = text_.definition_of(function))
        add(formula, "", read(macro->value), "");
      formula = hidden(formula);
    }
    return formula;
  }

  const ProgramText& text_;
  const LiteralTexts& replaced_;
  int steps_ = 0;
};

}  // namespace

std::optional<std::vector<LaunchSite>> launch_sites_of(const ProgramText& text,
                                                       const SourceFunction& kernel) {
  std::vector<LaunchSite> sites;
  for (const Mention& name : text.mentions_of(kernel.name)) {
    if (is_declaration(name)) continue;
    const std::optional<LaunchSite> site = site_at(name);
    // In a macro, a size may be one of the macro's own arguments.
    if (!site || name.all[0] == "define") return std::nullopt;
    sites.push_back(*site);
  }
  return sites.empty() ? std::nullopt : std::optional(sites);
}

std::array<Tokens, 3> axes_of(const ProgramText& text, Tokens size) {
  constexpr int kMostAliases = 8;
  for (int aliases = 0; size.size() == 1 && aliases < kMostAliases; ++aliases) {
    const NameDefinition* const definition = text.definition_of(size[0]);
    if (definition == nullptr || !definition->is_dim3) break;
    size = definition->value;
  }
  if (size.size() > 2 && size[0] == "dim3" && closer_of(size, 1) == size.size() - 1)
    size = size.subspan(2, size.size() - 3);
  std::array<Tokens, 3> axes;
  const std::vector<Tokens> parts = arguments_in(size);
  std::copy_n(parts.begin(), std::min(parts.size(), axes.size()), axes.begin());
  return axes;
}

std::optional<std::int64_t> HostFormula::value(Scope scope, std::int64_t unknown) const {
  try {
    scope["n"] = unknown;
    return Expression(text).integer(scope, 0);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

HostFormula formula_of(const ProgramText& text, Tokens tokens, const LiteralTexts& replaced) {
  if (tokens.empty()) return {"1"};
  FormulaReader reader(text, replaced);
  HostFormula formula = reader.read(tokens);
  // What was not read may depend on anything, so such a formula gets no value.
  if (reader.is_too_long) formula.text = "-1";
  return formula;
}

std::optional<std::int64_t> integer_literal(std::string_view token) {
  std::int64_t number = 0;
  const char* const end = std::from_chars(token.begin(), token.end(), number).ptr;
  const bool is_whole = end != token.begin() &&
                        std::string_view(end, token.end()).find_first_not_of("uUlL") == token.npos;
  return is_whole && (token[0] != '0' || number == 0) ? std::optional(number) : std::nullopt;
}

}  // namespace hiptune::record
