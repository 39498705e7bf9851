// The C++ half of space_building.py. Reads parameters and constraints, and prints the number of
// valid configurations and the seconds from their text to a space that knows it.
#include "expression/json_place.hpp"
#include "problem/space/space.hpp"
#include "support/clock.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"

int main() try {
  using namespace hiptune;
  const Json json = parse_json(read_text("/dev/stdin", kMiB), "standard input");
  const JsonPlace input(json, "standard input");
  const Clock::time_point start = Clock::now();
  std::vector<Parameter> parameters;
  for (const auto& [name, values] : input.at("parameters").members()) {
    parameters.push_back({name, values.expression().evaluate(Scope{}).list()});
  }
  std::vector<Expression> constraints;
  for (const JsonPlace& item : input.items("constraints")) constraints.push_back(item.expression());
  const double count = Space(std::move(parameters), constraints, {}).count().value();
  fmt::print("{:.0f} {}\n", count, seconds_since(start));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
