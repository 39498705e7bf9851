#include "backends/cpu/standard_cpp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/embedded/cpu/abi.hpp"
#include "source/text_edits.hpp"
#include "source/tokens.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// The symbol of hiptune_cpu::dynamic_shared in the prelude.
constexpr std::string_view kDynamicSharedSymbol = "_ZN11hiptune_cpu14dynamic_sharedE";

class Rewriter {
 public:
  Rewriter(const std::string& text, bool sanitize)
      : text_(text), tokens_(tokens_of(text)), sanitize_(sanitize) {
    // Line markers can stand between any two tokens. They stay in the text as they are.
    std::erase_if(tokens_, is_directive);
  }

  std::string run() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const std::string_view token = tokens_[at];
      if (token == ";" || token == "{" || token == "}") {
        pass_statement_end(at);
      } else if (token == "<" && is_run_of_three(at, "<") && before(at) != "operator") {
        rewrite_launch(at);
      } else if (token == "__shared__") {
        rewrite_shared(at);
      } else if (token == "asm" || token == "__asm__" || token == "__asm") {
        at = rewrite_assembly(at);
      } else if (token == "__cluster_dims__") {
        rewrite_cluster(at);
      } else if (token == "__noinline__" && before(at) != "::") {
        // The standard library uses this word in attributes, where it may be left out too.
        edits_[at] = "";
      }
    }
    TextEdits edits(text_);
    for (const auto& [at, replacement] : edits_) edits.replace(tokens_[at], replacement);
    return edits.result();
  }

 private:
  std::string_view before(std::size_t at) const { return at > 0 ? tokens_[at - 1] : ""; }
  std::string_view token_at(std::size_t at) const { return at < tokens_.size() ? tokens_[at] : ""; }

  bool is_run_of_three(std::size_t at, std::string_view token) const {
    return token_at(at) == token && token_at(at + 1) == token && token_at(at + 2) == token;
  }

  void remove(std::size_t first, std::size_t last) {
    for (std::size_t at = first; at <= last && at < tokens_.size(); ++at) edits_[at] = "";
  }

  void pass_statement_end(std::size_t at) {
    if (tokens_[at] == "{") {
      const Tokens head = Tokens(tokens_).subspan(statement_start_, at - statement_start_);
      const bool opens_namespace = mentions(head, "namespace") || before(at).starts_with('"');
      if (block_depth_ > 0 || !opens_namespace) ++block_depth_;
    } else if (tokens_[at] == "}" && block_depth_ > 0) {
      --block_depth_;
    }
    statement_start_ = at + 1;
  }

  /// `kernel<<<grid, block>>>(x)` becomes `kernel(x), hiptune_cpu_lacks_device_launches()`. The
  /// second call fails the link if a kernel reaches it, where the first would run in its place.
  void rewrite_launch(std::size_t first) {
    std::size_t at = first + 3;
    while (!is_run_of_three(at, ">") || token_at(at + 3) != "(") {
      if (at >= tokens_.size() || tokens_[at] == ";") return;
      at = (tokens_[at] == "(" ? closer_of(tokens_, at) : at) + 1;
    }
    const std::size_t end = closer_of(tokens_, at + 3);
    if (end == tokens_.size()) return;
    remove(first, at + 2);
    edits_[end] = "), hiptune_cpu_lacks_device_launches()";
  }

  /// A statement of assembly becomes a call that fails the link if a kernel reaches it, since g++
  /// may refuse its operands even where none does. Returns the place of its last token.
  std::size_t rewrite_assembly(std::size_t first) {
    std::size_t open = first + 1;
    while (is_identifier(token_at(open))) ++open;
    if (token_at(open) != "(" || block_depth_ == 0) return first;
    const std::size_t close = closer_of(tokens_, open);
    const Tokens inside = Tokens(tokens_).subspan(open, close - open);
    // Without these signs it may be a label, which names a declaration's symbol.
    const bool is_statement = first == statement_start_ || open > first + 1 ||
                              mentions(inside, ":") || mentions(inside, "::");
    // An empty one only keeps the compiler from moving code across it.
    const bool is_fence = token_at(open + 1) == "\"\"" && !token_at(open + 2).starts_with('"');
    if (!is_statement || is_fence) return first;
    remove(first, close);
    edits_[first] = "hiptune_cpu_lacks_assembly()";
    return close;
  }

  void rewrite_cluster(std::size_t at) {
    edits_[at] = "";
    while (at < tokens_.size() && tokens_[at] != ";" && tokens_[at] != "{") ++at;
    if (token_at(at) == "{") edits_[at] = "{ hiptune_cpu_lacks_clusters();";
  }

  void rewrite_shared(std::size_t qualifier) {
    std::size_t end = qualifier;
    while (end < tokens_.size() && tokens_[end] != ";") ++end;
    const Tokens statement = Tokens(tokens_).subspan(statement_start_, end - statement_start_);
    if (!mentions(statement, "extern")) {
      edits_[qualifier] = sanitize_ ? fmt::format("thread_local __attribute__((aligned({})))",
                                                  hiptune_cpu::kSharedSpacing)
                                    : "thread_local";
    } else if (end < tokens_.size()) {
      edits_[qualifier] = sanitize_ && block_depth_ == 0 ? "__thread" : "";
      for (const Tokens declarator : split_at_commas(statement)) rewrite_dynamic_array(declarator);
    }
  }

  /// In a function, the array becomes a pointer. Elsewhere a pointer would need a static
  /// constructor, and none is run, so the array becomes another name for the prelude's.
  void rewrite_dynamic_array(Tokens declarator) {
    const std::size_t first = declarator.data() - tokens_.data();
    const std::size_t end = first + declarator.size();
    const bool is_local = block_depth_ > 0;
    bool named = false;
    for (std::size_t at = first; at < end; ++at) {
      if (tokens_[at] == "__attribute__" || tokens_[at] == "alignas") {
        // The prelude's array is aligned for any type.
        const std::size_t last = closer_of(tokens_, at + 1);
        remove(at, last);
        at = last;
      } else if (is_local && tokens_[at] == "extern") {
        edits_[at] = "";
      } else if (is_local && !named && token_at(at + 1) == "[") {
        edits_[at] = fmt::format("(*const {})", tokens_[at]);
        remove(at + 1, closer_of(tokens_, at + 1));
        named = true;
      }
    }
    edits_[end] = is_local ? fmt::format(" = hiptune_cpu::DynamicShared{{}}{}", tokens_[end])
                           : fmt::format(" __asm__(\"{}\"){}", kDynamicSharedSymbol, tokens_[end]);
  }

  const std::string& text_;
  std::vector<std::string_view> tokens_;
  bool sanitize_;
  /// Maps a token's place to the text that replaces it.
  std::map<std::size_t, std::string> edits_;
  std::size_t statement_start_ = 0;
  /// Counts the open braces, apart from those of namespaces.
  int block_depth_ = 0;
};

}  // namespace

std::string as_standard_cpp(const std::string& preprocessed, bool sanitize) {
  return Rewriter(preprocessed, sanitize).run();
}

std::string with_dynamic_shared(const std::string& source) {
  TextEdits edits(source);
  const auto rewrite = [&](Tokens tokens) {
    for (auto at = tokens.begin(); (at = std::find(at, tokens.end(), "__shared__")) != tokens.end();
         ++at) {
      const auto other = at != tokens.begin() && at[-1] == "extern" ? at - 1 : at + 1;
      const auto end = std::find(at, tokens.end(), ";");
      const auto open = std::find(at, end, "[");
      if (end == tokens.end() || *other != "extern" || open == end || open[1] != "]") continue;
      for (const auto removed : {at, other, open, open + 1}) edits.replace(*removed, "");
      edits.replace(open[-1], fmt::format("(*const {})", open[-1]));
      edits.replace(*end, " = hiptune_cpu::DynamicShared{};");
    }
  };
  const std::vector<std::string_view> tokens = tokens_of(source);
  rewrite(tokens);
  for (const std::string_view token : tokens) {
    if (is_directive(token)) rewrite(tokens_of(token.substr(1)));
  }
  return edits.result();
}

}  // namespace hiptune
