// Converts values, options and trials between Python and C++.
#include "bindings.hpp"

namespace hiptune::python {
namespace {

template <class Member>
void take(nb::dict& given, const char* key, Member& member) {
  take_with(given, key, [&](nb::handle value) {
    if constexpr (std::is_enum_v<Member>) {
      member = choice_from<Member>(value, key);
    } else if constexpr (std::is_same_v<Member, Assignment>) {
      member = assignment_from(value);
    } else {
      member = nb::cast<Member>(value);
    }
  });
}

Metric metric_from(nb::handle name, nb::handle formula) {
  Metric metric{.name = nb::cast<std::string>(name)};
  if (nb::isinstance<nb::str>(formula)) {
    metric.value = Expression(nb::cast<std::string>(formula), "metrics: " + metric.name);
    return metric;
  }
  metric.function = [held = PythonFunction(formula)](const Scope& scope) {
    return held.with_lock([&](nb::handle call) {
      return nb::cast<std::optional<double>>(call(dictionary_of(scope)));
    });
  };
  return metric;
}

void take_objectives(nb::dict& given, Options& options) {
  take_with(given, "metrics", [&](nb::handle metrics) {
    for (const auto [name, formula] : nb::cast<nb::dict>(metrics))
      options.metrics.push_back(metric_from(name, formula));
  });
  take_with(given, "objective", [&](nb::handle value) {
    const auto names = nb::isinstance<nb::str>(value) ? std::vector{nb::cast<std::string>(value)}
                                                      : nb::cast<std::vector<std::string>>(value);
    if (names.empty() || names.size() > 2) throw InputError("objective: give one, or two");
    options.objective = Objective::parse(names[0]);
    if (names.size() == 2) options.second_objective = Objective::parse(names[1]);
    options.overrides_objectives = true;
  });
  take(given, "energy", options.energy);
}

}  // namespace

Value value_from(nb::handle object) {
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (PySequence_Check(object.ptr()) != 0) {
    Value::List items;
    for (const nb::handle item : object) items.push_back(value_from(item));
    return items;
  }
  if (PyIndex_Check(object.ptr()) != 0) return nb::cast<std::int64_t>(nb::int_(object));
  return nb::cast<double>(object);
}

Assignment assignment_from(nb::handle dictionary) {
  Assignment assignment;
  for (const auto [name, value] : nb::cast<nb::dict>(dictionary))
    assignment.emplace_back(nb::cast<std::string>(name), value_from(value));
  return assignment;
}

nb::str text_of(std::string_view bytes) {
  const auto size = static_cast<Py_ssize_t>(bytes.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed too.
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), size, "replace"));
}

nb::object to_python(const Value& value) {
  if (value.is_bool()) return nb::bool_(value.truth());
  if (value.is_integer()) return nb::int_(value.integer());
  if (value.is_number()) return nb::float_(value.number());
  if (value.is_text()) return text_of(value.text());
  nb::list items;
  for (const Value& item : value.list()) items.append(to_python(item));
  return items;
}

nb::dict to_python(const Trial& trial) {
  nb::dict metrics;
  for (const std::string_view name : kBuiltInMetrics) {
    if (const std::optional<double> value = trial.metric(name)) metrics[text_of(name)] = *value;
  }
  for (const auto& [name, value] : trial.metrics) metrics[name.c_str()] = value;
  nb::dict fields;
  fields["parameters"] = dictionary_of(trial.parameters);
  fields["status"] = name_of(trial.status);
  fields["time_ms"] = trial.time_ms();
  fields["metrics"] = metrics;
  fields["message"] = text_of(trial.message);
  fields["log"] = text_of(trial.log);
  return fields;
}

SessionOptions take_session_options(nb::dict& given) {
  SessionOptions options;
  take_with(given, "backend",
            [&](nb::handle name) { options.backend = choice_from<Backend>(name, "backend"); });
  take_with(given, "device", [&](nb::handle index) { options.devices = {nb::cast<int>(index)}; });
  take(given, "workers", options.compile_workers);
  take(given, "compile_timeout", options.compile_timeout_s);
  return options;
}

Options take_options(nb::dict& given) {
  Options options;
  take_with(given, "precision",
            [&](nb::handle name) { options.precision = find_precision(nb::str(name).c_str()); });
  take(given, "sizes", options.sizes);
  take(given, "scalars", options.scalars);
  take(given, "values", options.parameter_values);
  take(given, "configurations", options.configurations);
  take(given, "compares_with_baseline", options.compares_with_baseline);
  take(given, "strategy", options.strategy);
  take(given, "budget", options.budget);
  take(given, "time_limit", options.time_limit_s);
  take(given, "effort", options.effort);
  take(given, "seed", options.seed);
  take(given, "priors", options.databases);
  take(given, "compiler", options.compiler);
  take(given, "timer", options.timing.timer);
  take(given, "cache", options.timing.cache);
  take(given, "statistic", options.timing.statistic);
  take(given, "warmup", options.timing.warmup);
  take(given, "iters", options.timing.iters);
  take(given, "timeout", options.launch_timeout_s);
  take(given, "compare", options.compare);
  take(given, "output", options.output);
  take(given, "fresh", options.fresh);
  take(given, "contents", options.contents);
  take_objectives(given, options);
  return options;
}

void take_launcher_options(nb::dict& given, LauncherOptions& options) {
  take(given, "database", options.database);
  take(given, "when_untuned", options.when_untuned);
  take(given, "signature", options.signature);
  take(given, "alignment", options.alignment);
  take(given, "alignments", options.alignments);
  take(given, "key", options.key);
  options.requires_database = false;
  options.session = take_session_options(given);
  options.tuning = take_options(given);
}

void require_all_taken(const nb::dict& given) {
  if (given.empty()) return;
  throw nb::type_error(
      (std::string("there is no option ") + nb::repr(given.keys()[0]).c_str()).c_str());
}

}  // namespace hiptune::python
