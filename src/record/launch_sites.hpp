// The places at which the host's code launches a kernel, and their sizes as formulas.
#pragma once

#include "record/program_text.hpp"

namespace hiptune::record {

struct LaunchSite {
  std::vector<Tokens> template_arguments;
  Tokens grid;
  Tokens block;
  Tokens shared_bytes;
};

/// Returns nothing where the kernel is also named in another way, and so may have further launches.
std::optional<std::vector<LaunchSite>> launch_sites_of(const ProgramText& text,
                                                       const SourceFunction& kernel);

/// Splits a grid or a block. An axis that is left out has no tokens.
std::array<Tokens, 3> axes_of(const ProgramText& text, Tokens size);

/// What takes the place of some integer literals, by their addresses.
using LiteralTexts = std::map<const char*, std::string>;

/// An integer of the host's code, as an expression in which `n` stands for all that is unknown.
struct HostFormula {
  std::string text;
  /// The literals that the text has, and those that only the unknown parts have.
  std::vector<std::string_view> literals = {};
  std::vector<std::string_view> hidden_literals = {};
  bool is_known = true;

  /// Returns nothing where it cannot be evaluated.
  std::optional<std::int64_t> value(Scope scope = {}, std::int64_t unknown = 1) const;
};

HostFormula formula_of(const ProgramText& text, Tokens tokens, const LiteralTexts& replaced = {});

std::optional<std::int64_t> integer_literal(std::string_view token);

}  // namespace hiptune::record
