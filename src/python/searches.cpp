// Problems, searches and their results.
#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace hiptune::python {
namespace {

using Path = std::filesystem::path;

/// Tells a Python object how a search goes. An exception from that, such as Ctrl-C's, stops the
/// search in good order and is raised afterwards.
class Listener : public Observer {
 public:
  explicit Listener(nb::handle target) : target_(target) {}

  void on_start(const Results& results) override {
    tell([&] {
      target_.attr("on_start")(results.run.name, results.run.planned, results.run.target.name);
      for (const Trial& trial : results.trials) target_.attr("on_trial")(to_python(trial));
    });
  }
  void on_trial(const Results& results) override {
    tell([&] { target_.attr("on_trial")(to_python(results.trials.back())); });
  }
  void on_tick(const Results& /*results*/) override {
    tell([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  }
  void on_finish(const Results& results) override {
    tell([&] { target_.attr("on_finish")(Results(results)); });
  }

  /// Runs `work` without the GIL.
  template <class Work>
  void follow(Options options, const Work& work) {
    options.observers = {this};
    options.stop = stop_.get_token();
    try {
      const nb::gil_scoped_release unlocked;
      work(options);
    } catch (...) {
      if (!raised_ && !pending_interrupt) throw;
    }
    if (pending_interrupt) raised_ = std::exchange(pending_interrupt, nullptr);
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  template <class Message>
  void tell(const Message& message) {
    const nb::gil_scoped_acquire lock;
    try {
      message();
    } catch (const nb::python_error&) {
      if (!raised_) raised_ = std::current_exception();
      stop_.request_stop();
    }
  }

  nb::handle target_;
  std::stop_source stop_;
  std::exception_ptr raised_;
};

/// Runs `work` in a session of its own, so that its workers and their memory go afterwards.
template <class Work>
void in_session(nb::dict given, nb::handle listener, const Work& work) {
  const SessionOptions session_options = take_session_options(given);
  Options options = take_options(given);
  require_all_taken(given);
  Listener(listener).follow(std::move(options), [&](const Options& own) {
    Session session(session_options);
    work(session, own);
  });
}

Problem load_problem(const std::string& name, const Tuner::Given& flags) {
  for (const Tuner& tuner : built_in_host_tuners()) {
    if (tuner.name != name) continue;
    for (const auto& flag : flags) {
      if (std::ranges::count(tuner.flags, flag.first, &Tuner::Flag::name) == 0)
        throw InputError("flags: " + name + " has no flag '" + flag.first + "'");
    }
    return tuner.make(flags);
  }
  if (!flags.empty()) throw InputError("flags: " + name + " has none");
  return Problem::load(name);
}

void set_callback(Problem& problem, bool is_reference, std::map<std::string, Data> copies,
                  nb::handle function) {
  using Kind = DeviceCallback::Kind;
  problem.definition().host.callback = {
      .kind = is_reference ? Kind::reference : Kind::check,
      .copies = std::move(copies),
      .run = [held = PythonFunction(function)] {
        return held.with_lock([](nb::handle call) { return nb::cast<std::string>(call()); });
      }};
}

void set_preparer(Problem& problem, nb::handle function, std::vector<std::string> names) {
  const auto prepare = [held = PythonFunction(function)](const Scope& scope) {
    return Preparation{.values = held.with_lock([&](nb::handle call) {
      return assignment_from(call(dictionary_of(scope)));
    })};
  };
  problem.prepare(prepare, std::move(names));
}

void set_generator(Problem& problem, nb::handle function) {
  problem.definition().host.generate_source =
      [held = PythonFunction(function)](const Assignment& values) {
        return held.with_lock(
            [&](nb::handle call) { return nb::cast<Path>(call(dictionary_of(values))); });
      };
}

void set_expected(Problem& problem, const std::string& name, Data data) {
  for (Argument& argument : problem.definition().arguments) {
    if (argument.name == name) std::get<BufferArgument>(argument.kind).expected = data;
  }
}

nb::object parameters_of(const Problem& problem) {
  const auto declared = kernel_parameters(problem);
  if (!declared) return nb::none();
  nb::list all;
  for (const auto& [name, type, is_pointer, is_const] : *declared)
    all.append(nb::make_tuple(name, type ? std::optional(name_of(*type)) : std::nullopt, is_pointer,
                              is_const));
  return all;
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

/// Only a winner of this very device, source and sizes will do, and then the latest.
nb::object find_winner(const Path& file, const Problem& problem, const Target& target,
                       bool verified) {
  const ProblemDefinition& definition = problem.definition();
  const std::string source_hash = problem.source_hash();
  const Database database = Database::read(file);
  const Record* found = nullptr;
  for (const auto& [key, record] : database.records()) {
    if (record.kernel == definition.name && record.source_hash == source_hash &&
        record.device.name == target.name && record.device.compute_units == target.compute_units &&
        std::ranges::is_permutation(record.sizes, definition.sizes) &&
        (record.verified || !verified) && (found == nullptr || record.sequence > found->sequence))
      found = &record;
  }
  return found == nullptr ? nb::none()
                          : nb::object(dictionary_of(found->parameters(found->rows.at(0))));
}

void bind_problems(nb::module_& module) {
  using HostBytes = nb::ndarray<const std::uint8_t, nb::c_contig, nb::device::cpu>;
  nb::class_<Data>(module, "Data").def("__init__", [](Data* self, const HostBytes& bytes) {
    new (self) Data(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  });
  nb::class_<Problem>(module, "Problem")
      .def_static("load", load_problem)
      .def_static("parse", [](std::string_view text,
                              const Path& file) { return Problem::parse(text, {.file = file}); })
      .def("relax_to_t1", [](Problem& problem) { problem.definition().origin.is_t1 = true; })
      .def("kernel_parameters", parameters_of)
      .def("has_configurations",
           [](const Problem& problem, const Target& target) {
             return Session().count(problem, {}, target).valid > 0;
           })
      .def("set_callback", set_callback)
      .def("set_preparer", set_preparer)
      .def("set_generator", set_generator)
      .def("set_expected", set_expected);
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
  module.def("find_winner", find_winner);
}

}  // namespace

void bind_searches(nb::module_& module) {
  bind_problems(module);
  bind_results(module);
  module.def("cache_folder", default_cache_folder);
  module.def("tuner_names", [] {
    std::vector<std::string> names = built_in_tuners();
    for (const Tuner& tuner : built_in_host_tuners()) names.push_back(tuner.name);
    return names;
  });
  module.def("read_shapes", [](const Path& file) {
    nb::list all;
    for (const Shape& shape : read_shapes(file))
      all.append(nb::make_tuple(dictionary_of(shape.sizes), shape.weight));
    return all;
  });
  module.def("find_target", [](nb::dict given) {
    Session session(take_session_options(given));
    const nb::gil_scoped_release unlocked;
    return Target(session.target());
  });
  module.def("tune", [](const Problem& problem, nb::dict given, nb::handle listener) {
    in_session(std::move(given), listener,
               [&](Session& session, const Options& options) { session.tune(problem, options); });
  });
  module.def(
      "sweep", [](const Problem& problem, const std::vector<std::pair<nb::dict, double>>& shapes,
                  nb::dict given, nb::handle listener) {
        SweepOptions sweep;
        for (const auto& [sizes, weight] : shapes) {
          sweep.shapes.push_back({.sizes = assignment_from(sizes),
                                  .weight = weight,
                                  .origin = "shapes[" + std::to_string(sweep.shapes.size()) + ']'});
        }
        std::vector<Results> all;
        in_session(std::move(given), listener, [&](Session& session, const Options& options) {
          all = session.sweep({problem}, options, sweep);
        });
        return all;
      });
  module.def("replay", [](const Path& file, nb::dict given, nb::handle listener) {
    in_session(std::move(given), listener, [&](Session& /*session*/, const Options& options) {
      replay(read_recording(file), options);
    });
  });
}

}  // namespace hiptune::python
