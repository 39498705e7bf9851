#include "results/foreign_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/enum_names.hpp"
#include "support/value_json.hpp"

namespace hiptune {

Value parameter_value(const ForeignJson& json) {
  if (json.is_primitive()) return Json(json).get<Value>();
  if (!std::ranges::all_of(json, &ForeignJson::is_primitive))
    throw InputError("a parameter's value is nested");
  return json.dump();
}

void set_time(Trial& trial, const ForeignJson& time, double milliseconds_each) {
  // Older versions of Kernel Tuner give a failure this time.
  constexpr double kFailureTime = 1e20;
  if (time.is_number() && time > 0 && time < kFailureTime) {
    const double ms = time.get<double>() * milliseconds_each;
    trial.timing = Timing{ms, ms, ms, 1};
    return;
  }
  trial.message = time.is_string() ? time.get<std::string>() : "the recording has no time for it";
  trial.status = trial.message.starts_with("Compilation") ? Status::compile_failed
                 : trial.message.starts_with("Invalid")   ? Status::pruned
                                                          : Status::launch_failed;
}

std::optional<double> milliseconds_in(std::string_view unit) {
  const std::string given = lower_case(trimmed(unit));
  // Kernel Tuner writes "miliseconds". Unicode has both a micro sign and a Greek mu.
  for (const auto& [name, symbol, each] : {std::tuple{"second", "s", 1e3},
                                           {"millisecond", "ms", 1.0},
                                           {"milisecond", "ms", 1.0},
                                           {"microsecond", "us", 1e-3},
                                           {"microsecond", "\u00b5s", 1e-3},
                                           {"microsecond", "\u03bcs", 1e-3},
                                           {"nanosecond", "ns", 1e-6}}) {
    if (given == name || given == std::string(name) + 's' || given == symbol) return each;
  }
  return std::nullopt;
}

double required_milliseconds_in(std::string_view unit) {
  if (const std::optional<double> each = milliseconds_in(unit)) return *each;
  throw InputError(fmt::format("unknown unit of time '{:.40}'", one_line(unit)));
}

}  // namespace hiptune
