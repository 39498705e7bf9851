#include "engine/compiler_choice.hpp"

#include <algorithm>
#include <regex>

namespace hiptune {
namespace {

std::string_view first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

/// Returns the file and line that a message names, which compilers write as `file:12` or
/// `file(12)`.
std::string line_named_in(const std::string& message) {
  static const std::regex kLine(R"(([^ :(]*)[:(](\d+))");
  std::smatch match;
  return std::regex_search(message, match, kLine) ? match.format("$1:$2") : "";
}

}  // namespace

void CompilerChooser::start(const std::function<std::vector<RequestMaker>()>& make_samples) {
  // Even where it is the only way, an offline compiler must be tried to learn its version.
  if (styles_.all.size() == 1 && !styles_.all[0].is_offline()) return;
  samples_ = make_samples();
  if (!samples_.empty()) pool_.submit_early(samples_[0](styles_.all[0]), purpose_);
}

CompilerChoice CompilerChooser::choice_of(const CodeStyle& style) const {
  if (!style.is_offline())
    return {.style = style, .identity = pool_.identity(), .reason = styles_.reason};
  const std::string reason =
      styles_.all[0].is_offline()
          ? styles_.reason
          : fmt::format("{} refused the source: {}", first_word(pool_.identity()), runtime_error_);
  return {.style = style,
          .identity = offline_identity_,
          .reason = reason,
          .note = fmt::format("Compiling the file as it stands with {}, since {}",
                              first_word(offline_identity_), reason)};
}

/// Other configurations may yet compile. Where both compilers stop at the same line, the fault is
/// the sample's. Otherwise the run-time compiler stops at something that only it refuses.
CompilerChoice CompilerChooser::choice_where_all_failed() const {
  CompilerChoice choice = choice_of(styles_.all[0]);
  if (choice.style.is_offline() || runtime_error_.empty()) return choice;
  choice.reason = "no compiler took the source";
  if (offline_error_.empty()) return choice;
  if (offline_identity_.empty()) {
    choice.note = fmt::format("There is no offline compiler to try: {}", offline_error_);
  } else if (line_named_in(offline_error_) != line_named_in(runtime_error_)) {
    return choice_of(*std::ranges::find_if(styles_.all, &CodeStyle::is_offline));
  }
  return choice;
}

void CompilerChooser::start_offline() {
  const auto style = std::ranges::find_if(styles_.all, &CodeStyle::is_offline);
  if (style == styles_.all.end()) return;
  for (const RequestMaker& sample : samples_) {
    if (pool_.vacancies() > 0) pool_.submit_early(sample(*style), purpose_);
  }
}

CompilerChoice CompilerChooser::finish(CompilerChooser* companion) {
  for (const RequestMaker& sample : samples_) {
    for (const CodeStyle& style : styles_.all) {
      const auto ticket = pool_.submit_early(sample(style), purpose_);
      if (style.is_offline() && companion != nullptr) companion->start_offline();
      if (style.is_offline()) start_offline();
      const Compiled& compiled = pool_.await(ticket);
      // A compile that takes too long is no refusal of the source.
      if (compiled.status == Status::timed_out) break;
      if (style.is_offline()) offline_identity_ = compiled.result.compiler;
      if (compiled.result.program) return choice_of(style);
      if (styles_.all[0].is_offline() && offline_identity_.empty())
        throw Error(fmt::format("there is no offline compiler: {}", compiled.message));
      std::string& first_error = style.is_offline() ? offline_error_ : runtime_error_;
      if (first_error.empty()) first_error = compiled.message;
    }
  }
  return choice_where_all_failed();
}

}  // namespace hiptune
