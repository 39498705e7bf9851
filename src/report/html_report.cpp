#include "report/formats.hpp"
#include "report/series_table.hpp"
#include "report/summary.hpp"
#include "support/embedded.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// Returns the two objectives' names, their values in each trial that has both, and the front.
Json trade_off_data(const Results& results) {
  const std::vector<std::size_t> front = results.pareto_front();
  if (front.empty()) return {};
  const std::array names{results.run.objective.metric, results.run.second_objective.value().metric};
  const auto points_of = [&](const std::vector<std::size_t>& indices) {
    Json points = Json::array();
    for (const std::size_t index : indices) {
      const Trial& trial = results.trials[index];
      if (trial.metric(names[1]))
        points.push_back(Json::array({trial.metric(names[0]), trial.metric(names[1])}));
    }
    return points;
  };
  return {{"names", names}, {"points", points_of(results.ranking())}, {"front", points_of(front)}};
}

Json page_data(const Series& series, const Results& results) {
  const RunInfo& run = results.run;
  Json names = Json::array();
  for (const Parameter& parameter : run.parameters) names.push_back(parameter.name);
  Json trials = Json::array();
  for (const Trial& trial : results.trials) {
    Json values = Json::array();
    for (const auto& [name, value] : trial.parameters) values.push_back(value);
    trials.push_back(Json::array({values, name_of(trial.status), trial.time_ms(), trial.compile_ms,
                                  trial.at_s, trial.message, trial.log}));
  }
  const std::optional<Finalist> best = results.best();
  const std::optional<Trial>& vendor = results.final_round.vendor;
  return {{"series", series.label},
          {"device", run.target.name},
          {"cpu", !run.target.is_gpu()},
          {"sizes", object_of(run.sizes)},
          {"work", run.throughput ? Json(run.throughput->rate(1)) : Json()},
          {"unit", run.throughput ? run.throughput->unit : ""},
          {"best", best ? Json(best->trial) : Json()},
          {"bestMs", best ? Json(best->timing.time) : Json()},
          {"vendor", results.final_round.vendor_name},
          {"vendorMs", vendor ? vendor->time_ms() : std::nullopt},
          {"findings", findings_of(results)},
          {"tradeOff", trade_off_data(results)},
          {"names", names},
          {"trials", trials}};
}

/// With no `<`, nothing in it can end its script element or open a comment.
std::string script_safe(const std::string& json) {
  std::string safe;
  for (const char c : json) safe += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return safe;
}

std::string page_file(const std::string& name) {
  return std::string(embedded_files().at("src/report/embedded/" + name));
}

}  // namespace

std::string html_report(const std::vector<Results>& all) {
  Json runs = Json::array();
  for (const Series& series : series_of(all)) {
    for (const Results* results : series.runs) runs.push_back(page_data(series, *results));
    runs.back()["winners"] = winners_table(series);
  }
  return filled_in(
      "src/report/embedded/page.html",
      {{"/* STYLE */", page_file("page.css")},
       {"DATA", script_safe(json_text(runs))},
       {"/* SCRIPT */", page_file("plot.js") + page_file("charts.js") + page_file("page.js")}});
}

}  // namespace hiptune
