#include "api/access.hpp"
#include "problem/value_json.hpp"

namespace hiptune {
namespace {

template <class Change>
void edit(std::string& text, Change change) {
  Json json = parse_json(text, "the problem");
  change(json);
  text = json_text(json);
}

void set(std::string& text, const std::string& key, const std::string& name, const Json& value) {
  edit(text, [&](Json& json) { json[key][name] = value; });
}

/// In a file, a list of one may stand without its brackets.
void append(std::string& text, const std::string& key, const Json& item) {
  edit(text, [&](Json& json) {
    Json& list = json[key];
    if (!list.is_null() && !list.is_array()) list = Json::array({list});
    list.push_back(item);
  });
}

Json launch_json(const Problem::Launch& launch) {
  Json json{{"kernel", launch.kernel},
            {"block", launch.block},
            {"grid", launch.grid},
            {"shared_bytes", launch.shared_bytes},
            {"when", launch.when}};
  if (!launch.arguments.empty()) json["arguments"] = launch.arguments;
  return json;
}

}  // namespace

Problem::Problem(const std::string& name, const std::filesystem::path& source)
    : json_(json_text({{"format", 1},
                       {"name", name},
                       {"source", source.string()},
                       {"parameters", Json::object()},
                       {"arguments", Json::array()}})),
      path_(name) {}

Problem Problem::load(const std::string& name_or_path) {
  ProblemText text = find_problem(name_or_path);
  parse_json(text.json, text.path.string());
  Problem problem;
  problem.json_ = std::move(text.json);
  problem.path_ = text.path;
  problem.built_in_ = text.storage == Storage::embedded;
  return problem;
}

Problem& Problem::size(const std::string& name, std::int64_t value) {
  set(json_, "sizes", name, value);
  return *this;
}

Problem& Problem::also_check(const Assignment& sizes) {
  append(json_, "also_check", object_of(sizes));
  return *this;
}

Problem& Problem::parameter(const std::string& name, const Value::List& values) {
  set(json_, "parameters", name, values);
  return *this;
}

Problem& Problem::constraint(const std::string& expression) {
  append(json_, "constraints", expression);
  return *this;
}

Problem& Problem::scalar(const std::string& name, const std::string& type, const Value& value) {
  append(json_, "arguments", {{"name", name}, {"type", type}, {"value", value}});
  return *this;
}

Problem& Problem::buffer(const std::string& name, const std::string& type, const Value& count,
                         const std::string& role) {
  append(json_, "arguments", {{"name", name}, {"type", type}, {"count", count}, {"role", role}});
  return *this;
}

Problem& Problem::content(const std::string& buffer, Data data) {
  host_.contents[buffer] = std::move(data);
  return *this;
}

Problem& Problem::prepared_input(const std::string& name, const std::string& type) {
  append(json_, "arguments", {{"name", name}, {"type", type}, {"role", "input"}});
  return *this;
}

Problem& Problem::launch(const Launch& launch) {
  append(json_, "launch", launch_json(launch));
  return *this;
}

Problem& Problem::reference(const Launch& launch) {
  append(json_, "reference", launch_json(launch));
  return *this;
}

Problem& Problem::reference(HostReference function) {
  host_.reference = std::move(function);
  return patch(R"({"reference": null})");
}

Problem& Problem::prepare(Preparer function, std::vector<std::string> names) {
  host_.prepare = std::move(function);
  host_.prepared_names = std::move(names);
  return *this;
}

Problem& Problem::derive(Deriver function, std::vector<std::string> names) {
  host_.derive = std::move(function);
  host_.derived_names = std::move(names);
  return *this;
}

Problem& Problem::summary(Summariser function) {
  host_.summarise = std::move(function);
  return *this;
}

Problem& Problem::flops(const Value& amount) { return patch(json_text({{"flops", amount}})); }

Problem& Problem::bytes(const Value& amount) { return patch(json_text({{"bytes", amount}})); }

Problem& Problem::patch(std::string_view json) {
  edit(json_, [&](Json& whole) { whole.merge_patch(parse_json(json, "the patch")); });
  return *this;
}

}  // namespace hiptune
