// For libFuzzer: any text can be scanned and rewritten, and keeps its lines where it should.
#include <algorithm>
#include <cstdlib>

#include "source/host_code.hpp"
#include "source/own_values.hpp"
#include "source/signatures.hpp"
#include "source/tokens.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace hiptune;
  const std::string text(bytes, size);
  const auto lines = std::ranges::count(text, '\n');
  if (std::ssize(continued_lines(text)) != lines + 2 ||
      std::ranges::count(without_host_code(text), '\n') != lines)
    std::abort();
  signature_of("k", text);
  without_own_values(text, "k.hip", {.parameters = {"A", "B"}, .template_arguments = {"B"}});
  with_values(text, std::vector<MacroText>{{"A", "1"}, {"B"}}, "", std::vector<std::string>{"k"});
  return 0;
}
