// For libFuzzer: any text either gives a value or is refused as bad input.
#include "hiptune/expression.hpp"
#include "support/messages.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace hiptune;
  static const Scope kScope{
      {"n", 7}, {"m", INT64_MIN}, {"x", 0.5}, {"s", "ab"}, {"l", Value::List{1, 2}}};
  try {
    Expression({bytes, size}).evaluate(kScope).literal();
  } catch (const InputError&) {
    // That is the one way in which it may fail.
  }
  return 0;
}
