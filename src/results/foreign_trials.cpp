#include "results/foreign_trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/clblast_file.hpp"
#include "results/t4.hpp"
#include "support/enum_names.hpp"

namespace hiptune {
namespace {

ForeignJson parse_foreign(std::string_view text, bool throws = true) {
  return ForeignJson::parse(text, nullptr, throws, /*ignore_comments=*/true);
}

/// Kernel Tuner adds a line for each entry, and closes the file only if it ends well.
ForeignJson parse_cache(std::string_view text) {
  if (ForeignJson whole = parse_foreign(text, false); !whole.is_discarded()) return whole;
  text = trimmed(text);
  if (!text.ends_with("},")) text = trimmed(text.substr(0, text.rfind('\n')));
  if (text.ends_with(',')) text.remove_suffix(1);
  return parse_foreign(std::string(text) + "}}");
}

Trial cached_trial(const ForeignJson& entry, const ForeignJson& file) {
  Trial trial;
  for (const ForeignJson& name : file.at("tune_params_keys"))
    trial.parameters.emplace_back(name, parameter_value(entry.at(name.get<std::string>())));
  set_time(trial, entry.at(entry.contains("__error__") ? "__error__" : "time"), 1);
  return trial;
}

Status ktt_status(const std::string& given) {
  std::vector<std::string> names;
  for (const auto& [name, status] : {std::pair{"Ok", Status::ok},
                                     {"DeviceLimitsExceeded", Status::pruned},
                                     {"CompilationFailed", Status::compile_failed},
                                     {"ComputationFailed", Status::launch_failed},
                                     {"ValidationFailed", Status::wrong_result}}) {
    if (lower_case(given) == lower_case(name)) return status;
    names.emplace_back(name);
  }
  throw InputError(unknown_name("status", given, names));
}

Trial ktt_trial(const ForeignJson& result, const ForeignJson& file) {
  Trial trial{.status = ktt_status(result.at("Status"))};
  for (const ForeignJson& pair : result.at("Configuration"))
    trial.parameters.emplace_back(pair.at("Name"), parameter_value(pair.at("Value")));
  if (trial.status != Status::ok) {
    trial.message = "as recorded";
    return trial;
  }
  const std::string unit = file.value("/Metadata/TimeUnit"_json_pointer, "");
  if (unit.empty()) throw InputError("the file lacks Metadata.TimeUnit, so its time has no unit");
  set_time(trial, result.at("TotalDuration"), required_milliseconds_in(unit));
  return trial;
}

/// A format whose file holds one entry per trial under one key.
struct EntryFormat {
  ForeignJson (*parse)(std::string_view text);
  const char* key;
  Trial (*read)(const ForeignJson& entry, const ForeignJson& file);
};

std::vector<Trial> read_entries(const EntryFormat& format, std::string_view text,
                                const std::string& origin) {
  std::vector<Trial> trials;
  std::string where = origin;
  try {
    const ForeignJson file = format.parse(text);
    for (const auto& entry : file.at(format.key).items()) {
      where = fmt::format("{}: {}[{:.60}]", origin, format.key, one_line(entry.key()));
      trials.push_back(format.read(entry.value(), file));
    }
  } catch (const ForeignJson::exception& error) {
    throw InputError(fmt::format("{}: {}", where, cause_of(error)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", where, error.what()));
  }
  return trials;
}

}  // namespace

std::optional<std::vector<Trial>> parse_foreign_trials(std::string_view text,
                                                       const std::string& origin) {
  const auto has_key = [&](std::string_view key) {
    return text.find(fmt::format("\"{}\"", key)) != text.npos;
  };
  const auto parse_whole = [](std::string_view whole) { return parse_foreign(whole); };
  std::vector<Trial> trials;
  if (has_key("kernel_family")) {
    if (has_key("hiptune")) return std::nullopt;
    trials = clblast_trials({parse_json(text, origin), origin});
  } else if (has_key("tune_params_keys")) {
    trials = read_entries({parse_cache, "cache", cached_trial}, text, origin);
  } else if (has_key("invalidity")) {
    trials = read_entries({parse_whole, "results", t4_trial}, text, origin);
  } else if (has_key("Results")) {
    trials = read_entries({parse_whole, "Results", ktt_trial}, text, origin);
  } else {
    return std::nullopt;
  }
  // Their searches may try a configuration again.
  std::set<std::string> seen;
  std::vector<Trial> distinct;
  for (Trial& trial : trials) {
    if (seen.insert(describe(trial.parameters)).second) distinct.push_back(std::move(trial));
  }
  return distinct;
}

}  // namespace hiptune
