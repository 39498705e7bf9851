// Searches and their results.
#include "listener.hpp"

namespace hiptune::python {
namespace {

using Path = std::filesystem::path;

/// Runs `work` in a session of its own, so that its workers and their memory go afterwards.
template <class Work>
void in_session(nb::dict given, nb::handle listener, const Work& work) {
  Settings settings = take_settings(given);
  require_all_taken(given);
  Listener observer(listener);
  settings.options.observers = {&observer};
  without_lock([&] {
    Session session(settings.session);
    work(session, settings);
    session.close_trace();
  });
}

nb::dict fields_of(const Results& results) {
  nb::list trials;
  for (const Trial& trial : results.trials) trials.append(to_python(trial));
  const std::optional<Trial> winner = results.winner();
  nb::dict fields;
  fields["name"] = results.run.name;
  fields["device"] = results.run.target.name;
  fields["sizes"] = dictionary_of(results.run.sizes);
  fields["best"] = winner ? nb::object(to_python(*winner)) : nb::none();
  fields["trials"] = trials;
  fields["pareto_front"] = results.pareto_front();
  fields["verified"] = results.run.verified;
  fields["stopped"] = name_of(results.stop_reason);
  fields["warnings"] = results.warnings;
  fields["seconds"] = results.wall_s;
  return fields;
}

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_static("read", read_results)
      .def("fields", fields_of)
      .def("summary",
           [](Results results) {
             // A kernel's searches keep their files only until they are over.
             results.file = results.earlier_file = std::nullopt;
             return summary_of(results);
           })
      .def("save", [](const Results& results, const Path& file) { write_results(file, results); })
      .def(
          "add_to",
          [](const Results& results, const Path& file) {
            Database::update(file, [&](Database& database) { database.add(record_of(results)); });
          },
          nb::call_guard<nb::gil_scoped_release>());
  module.def("report", [](const std::vector<Results>& runs, nb::handle format) {
    return text_of(report_text(runs, choice_from<ReportFormat>(format, "format")));
  });
}

}  // namespace

void bind_searches(nb::module_& module) {
  bind_results(module);
  module.def("tuner_names", [] {
    std::vector<std::string> names = built_in_tuners();
    for (const Tuner& tuner : built_in_host_tuners()) names.push_back(tuner.name);
    return names;
  });
  module.def("find_target", [](nb::dict given) {
    Session session(take_settings(given).session);
    const nb::gil_scoped_release unlocked;
    return Target(session.target());
  });
  module.def("tune", [](const Problem& problem, nb::dict given, nb::handle listener) {
    in_session(std::move(given), listener, [&](Session& session, const Settings& settings) {
      if (settings.sweep.series.precisions.size() > 1)
        throw InputError("precision: only a sweep takes several");
      session.tune(problem, settings.options);
    });
  });
  module.def("sweep", [](const Problem& problem, nb::handle shapes, nb::dict given,
                         nb::handle listener) {
    std::vector<Shape> listed;
    if (nb::isinstance<nb::str>(shapes)) listed = read_shapes(nb::cast<Path>(shapes));
    for (const nb::handle sizes : nb::isinstance<nb::str>(shapes) ? nb::list() : nb::list(shapes)) {
      listed.push_back({.sizes = assignment_from(sizes),
                        .origin = "shapes[" + std::to_string(listed.size()) + ']'});
    }
    std::vector<Results> all;
    in_session(std::move(given), listener, [&](Session& session, Settings& settings) {
      settings.sweep.shapes = listed;
      all = session.sweep({problem}, settings.options, settings.sweep);
    });
    return all;
  });
  module.def("replay", [](const Path& file, nb::dict given, nb::handle listener) {
    in_session(std::move(given), listener, [&](Session& /*session*/, const Settings& settings) {
      replay(read_recording(file), settings.options);
    });
  });
}

}  // namespace hiptune::python
