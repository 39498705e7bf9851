// Converts values, options and trials between Python and C++.
#include "bindings.hpp"

namespace hiptune::python {
namespace {

template <class Member>
void take(nb::dict& given, const char* key, Member& member) {
  take_with(given, key, [&](nb::handle value) {
    if constexpr (std::is_enum_v<Member>) {
      member = choice_from<Member>(value, key);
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

void set_option(const OptionRow& row, nb::handle object, Settings& settings) {
  const std::string keyword(row.keyword);
  try {
    if (row.form != OptionRow::Form::named) return row.set(settings, value_from(object), keyword);
    for (const auto& [name, value] : assignment_from(object))
      row.set(settings, Value::List{name, value}, keyword);
  } catch (const std::invalid_argument& error) {
    throw nb::type_error(error.what());
  }
}

}  // namespace

Value value_from(nb::handle object) {
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (nb::hasattr(object, "__fspath__")) return nb::cast<std::filesystem::path>(object).string();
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

Settings take_settings(nb::dict& given) {
  Settings settings;
  // No Value can hold a metric's function, or what the Kernel Tuner interface passes.
  take_with(given, "metrics", [&](nb::handle metrics) {
    for (const auto [name, formula] : nb::cast<nb::dict>(metrics))
      settings.options.metrics.push_back(metric_from(name, formula));
  });
  take(given, "configurations", settings.options.configurations);
  take(given, "compares_with_baseline", settings.options.compares_with_baseline);
  take(given, "contents", settings.options.contents);
  for (const OptionRow& row : option_table()) {
    if (row.set)
      take_with(given, std::string(row.keyword).c_str(),
                [&](nb::handle value) { set_option(row, value, settings); });
  }
  complete_settings(settings);
  return settings;
}

void take_launcher_options(nb::dict& given, LauncherOptions& options) {
  take(given, "database", options.database);
  take(given, "when_untuned", options.when_untuned);
  take(given, "signature", options.signature);
  take(given, "alignment", options.alignment);
  take(given, "alignments", options.alignments);
  take(given, "key", options.key);
  options.requires_database = false;
  Settings settings = take_settings(given);
  options.session = std::move(settings.session);
  options.tuning = std::move(settings.options);
}

void require_all_taken(const nb::dict& given) {
  if (given.empty()) return;
  throw nb::type_error(
      (std::string("there is no option ") + nb::repr(given.keys()[0]).c_str()).c_str());
}

}  // namespace hiptune::python
