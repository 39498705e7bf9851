#include "problem/problem_file.hpp"

#include <algorithm>

#include "problem/definitions.hpp"
#include "problem/instance.hpp"
#include "problem/json_place.hpp"
#include "support/embedded.hpp"

namespace hiptune {
namespace {

constexpr int kFormat = 1;
constexpr std::size_t kMaxFileBytes = 4 * kMiB;
constexpr std::size_t kMaxParameters = 64;

using Names = std::vector<std::string>;

bool has(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

class ProblemReader {
 public:
  ProblemReader(Path path, Storage storage) : path_(std::move(path)), storage_(storage) {
    for (const auto& entry : built_in_names({}, {})) fixed_names_.push_back(entry.first);
  }

  Problem read(const JsonPlace& file) {
    file.require_format(kFormat);
    file.allow_keys({"$schema", "format", "name", "description", "source", "sizes", "cpu_sizes",
                     "also_check", "inherits", "precisions", "definitions", "parameters",
                     "constraints", "arguments", "launch", "reference", "blas", "flops", "bytes"});
    read_name(file);
    if (const auto text = file.find("description")) problem_.description = one_line(text->text());
    problem_.source = source(file.at("source"));
    read_sizes(file);
    for (const JsonPlace& item : file.items("inherits")) problem_.inherits.push_back(item.text());
    for (const JsonPlace& item : file.items("precisions")) {
      problem_.precisions.push_back(find_precision(item.value().display(), item.where()));
    }
    if (const auto definitions = file.find("definitions")) read_definitions(*definitions);
    read_parameters(file.at("parameters"));
    for (const JsonPlace& item : file.items("constraints")) {
      problem_.constraints.push_back(varying(item));
    }
    for (const JsonPlace& item : file.at("arguments").items()) read_argument(item);
    problem_.launches = launches(file.at("launch"), false);
    if (const auto reference = file.find("reference")) read_reference(*reference);
    if (const auto blas = file.find("blas")) {
      blas->allow_keys({"routine", "arguments"});
      problem_.blas.emplace().kernel = blas->at("routine").text();
      problem_.blas->arguments = arguments_of(*blas);
    }
    problem_.flops = fixed(file.find("flops"));
    problem_.bytes = fixed(file.find("bytes"));
    return std::move(problem_);
  }

 private:
  Expression varying(const JsonPlace& place) const {
    Expression expression = definitions_.expand(place.expression());
    Names known = fixed_names_;
    known.insert(known.end(), parameter_names_.begin(), parameter_names_.end());
    for (const std::string& name : expression.names()) {
      if (!has(known, name)) expression.fail(unknown_name("name", name, known));
    }
    return expression;
  }

  /// An expression that is the same for all configurations.
  std::optional<Expression> fixed(const std::optional<JsonPlace>& place) const {
    if (!place) return std::nullopt;
    Expression expression = varying(*place);
    for (const std::string& name : expression.names()) {
      if (has(parameter_names_, name)) {
        expression.fail(fmt::format("this cannot depend on the parameter {}", name));
      }
    }
    return expression;
  }

  void declare(const std::string& name, const JsonPlace& place, Names& names) {
    if (!is_identifier(name)) place.fail("a name holds only letters, digits and '_'");
    if (has(fixed_names_, name) || has(defined_names_, name) || has(parameter_names_, name))
      place.fail("this name is taken");
    names.push_back(name);
  }

  void read_name(const JsonPlace& file) {
    const std::optional<JsonPlace> name = file.find("name");
    problem_.name = name ? name->text() : path_.stem().string();
    // It becomes part of the results file's name.
    if (problem_.name.empty() || problem_.name != one_line(problem_.name) ||
        problem_.name.find('/') != std::string::npos) {
      name.value_or(file).fail("the name must be one line, with no '/'");
    }
  }

  Source source(const JsonPlace& place) const {
    const Path path = path_.parent_path() / place.text();
    try {
      return load_source(path, storage_);
    } catch (const InputError& error) {
      place.fail(error.what());
    }
  }

  static Assignment sizes(const JsonPlace& place) {
    Assignment sizes;
    for (const auto& [name, size] : place.members()) {
      sizes.emplace_back(name, size.expression().integer({}, 1));
    }
    return sizes;
  }

  void read_sizes(const JsonPlace& file) {
    Names names;
    if (const auto place = file.find("sizes")) {
      for (const auto& [name, size] : place->members()) {
        declare(name, size, fixed_names_);
        names.push_back(name);
      }
      problem_.sizes = sizes(*place);
    }
    if (const auto place = file.find("cpu_sizes")) {
      place->allow_keys(names);
      problem_.cpu_sizes = sizes(*place);
    }
    for (const JsonPlace& item : file.items("also_check")) {
      item.allow_keys(names);
      auto& rules = problem_.also_check.emplace_back();
      for (const auto& [name, size] : item.members()) rules.emplace_back(name, size.expression());
    }
  }

  void read_definitions(const JsonPlace& place) {
    for (const auto& [name, meaning] : place.members()) {
      const Expression expanded = definitions_.expand(meaning.expression());
      declare(name, meaning, defined_names_);
      definitions_.add(name, expanded);
    }
  }

  void read_parameters(const JsonPlace& place) {
    for (const auto& [name, values] : place.members()) {
      if (name == "PRECISION" && !problem_.precisions.empty()) values.fail("this name is taken");
      declare(name, values, parameter_names_);
      problem_.parameters.push_back({name, *fixed(values)});
    }
    if (problem_.parameters.size() > kMaxParameters) {
      place.fail(fmt::format("more than {} parameters", kMaxParameters));
    }
  }

  std::optional<Type> type(const JsonPlace& place) const {
    if (lower_case(place.text()) != "real") {
      return from_name<Type>(place.text(), "type", place.where());
    }
    if (problem_.precisions.empty()) place.fail("the type 'real' needs a list of 'precisions'");
    return std::nullopt;
  }

  ToleranceRule tolerance(const JsonPlace& place) const {
    ToleranceRule rule;
    if (!place.json().is_object()) {
      rule.relative = fixed(place);
      return rule;
    }
    place.allow_keys({"relative", "absolute", "terms", "accumulator"});
    rule.relative = fixed(place.find("relative"));
    rule.absolute = fixed(place.find("absolute"));
    rule.terms = fixed(place.find("terms"));
    if (const auto accumulator = place.find("accumulator")) rule.accumulator = type(*accumulator);
    return rule;
  }

  FillRule fill(const JsonPlace& place) const {
    place.allow_keys({"range", "step"});
    const std::vector<JsonPlace> ends = place.at("range").items();
    if (ends.size() != 2) place.at("range").fail("give its two ends");
    return {*fixed(ends[0]), *fixed(ends[1]), fixed(place.find("step")).value_or(Expression("1"))};
  }

  TensorMapRule tensor_map(const JsonPlace& place) const {
    constexpr std::size_t kMostDimensions = 5;
    place.allow_keys({"name", "type", "of", "shape", "strides", "box", "swizzle"});
    TensorMapRule rule;
    rule.buffer = place.at("of").text();
    const auto buffer = std::ranges::find(problem_.arguments, rule.buffer, &Argument::name);
    if (buffer == problem_.arguments.end() || !buffer->role) {
      place.at("of").fail("give the name of a buffer that stands earlier in the list");
    }
    for (const JsonPlace& item : place.at("shape").items()) rule.shape.push_back(varying(item));
    for (const JsonPlace& item : place.items("strides")) rule.strides.push_back(varying(item));
    for (const JsonPlace& item : place.at("box").items()) rule.box.push_back(varying(item));
    if (const auto swizzle = place.find("swizzle")) rule.swizzle_bytes = varying(*swizzle);
    const std::size_t rank = rule.shape.size();
    if (rank == 0 || rank > kMostDimensions || rule.box.size() != rank ||
        (!rule.strides.empty() && rule.strides.size() != rank - 1)) {
      place.fail("'shape' and 'box' have 1 to 5 dimensions alike, and 'strides' one fewer");
    }
    return rule;
  }

  void read_argument(const JsonPlace& place) {
    const std::string name = place.at("name").text();
    if (!is_identifier(name)) place.fail("a name holds only letters, digits and '_'");
    if (has(argument_names_, name)) place.fail("another argument has this name");
    problem_.arguments.push_back(
        lower_case(place.at("type").text()) == "tensor_map"
            ? Argument{.name = name, .amount = Expression(), .map = tensor_map(place)}
            : scalar_or_buffer(place));
    argument_names_.push_back(name);
  }

  Argument scalar_or_buffer(const JsonPlace& place) const {
    place.allow_keys({"name", "type", "value", "count", "role", "tolerance", "fill"});
    Argument argument{place.at("name").text(), type(place.at("type")), Expression(), {}, {}};
    if (place.find("value").has_value() == place.find("count").has_value()) {
      place.fail("give either a 'value' (a scalar) or a 'count' (a buffer)");
    }
    if (const auto value = place.find("value")) {
      place.allow_keys({"name", "type", "value"});
      argument.amount = varying(*value);
    } else {
      argument.role = from_name<Role>(place.at("role").text(), "role", place.at("role").where());
      const JsonPlace count = place.at("count");
      argument.amount = argument.role == Role::workspace ? varying(count) : *fixed(count);
      if (const auto rule = place.find("tolerance")) argument.tolerance = tolerance(*rule);
      for (const JsonPlace& item : place.items("fill")) {
        if (argument.role != Role::input && argument.role != Role::inout)
          item.fail("only an input or an inout is filled");
        argument.fills.push_back(fill(item));
      }
    }
    return argument;
  }

  std::vector<Expression> dimensions(const JsonPlace& place) const {
    std::vector<Expression> dimensions;
    for (const JsonPlace& item : place.items()) dimensions.push_back(varying(item));
    if (dimensions.empty() || dimensions.size() > 3) place.fail("give one to three dimensions");
    return dimensions;
  }

  Launch launch(const JsonPlace& place) const {
    Launch launch;
    launch.kernel = place.at("kernel").text();
    if (launch.kernel.empty() || launch.kernel != one_line(launch.kernel)) {
      place.at("kernel").fail("this is not a kernel's name");
    }
    launch.block = dimensions(place.at("block"));
    launch.grid = dimensions(place.at("grid"));
    if (const auto bytes = place.find("shared_bytes")) launch.shared_bytes = varying(*bytes);
    if (const auto when = place.find("when")) launch.when = varying(*when);
    if (const auto repeat = place.find("repeat")) launch.repeat = varying(*repeat);
    launch.arguments = arguments_of(place);
    return launch;
  }

  Names arguments_of(const JsonPlace& place) const {
    if (!place.find("arguments")) return argument_names_;
    Names names;
    for (const JsonPlace& item : place.items("arguments")) {
      if (!has(argument_names_, item.text())) {
        item.fail(unknown_name("argument", item.text(), argument_names_));
      }
      names.push_back(item.text());
    }
    return names;
  }

  std::vector<Launch> launches(const JsonPlace& place, bool of_reference) const {
    std::vector<Launch> launches;
    for (const JsonPlace& item : place.items()) {
      Names keys{"kernel", "block", "grid", "shared_bytes", "arguments", "when", "repeat"};
      if (of_reference && launches.empty()) keys.emplace_back("source");
      item.allow_keys(keys);
      launches.push_back(launch(item));
    }
    if (launches.empty()) place.fail("give at least one launch");
    return launches;
  }

  void read_reference(const JsonPlace& place) {
    Reference reference{std::nullopt, launches(place, true)};
    if (const auto own = place.items()[0].find("source")) reference.source = source(*own);
    if (std::none_of(problem_.arguments.begin(), problem_.arguments.end(),
                     [](const Argument& a) { return a.role && is_result(*a.role); })) {
      place.fail("there is nothing to compare: no buffer has the role 'output' or 'inout'");
    }
    problem_.reference = std::move(reference);
  }

  Path path_;
  Storage storage_;
  Problem problem_;
  Definitions definitions_;
  Names fixed_names_;
  Names defined_names_;
  Names parameter_names_;
  Names argument_names_;
};

}  // namespace

std::vector<std::string> built_in_tuners() {
  std::vector<std::string> names;
  for (const auto& file : embedded_files()) {
    if (file.first.starts_with("tuners/")) names.push_back(Path(file.first).stem());
  }
  return names;
}

Problem load_problem(const std::string& name_or_path) {
  const bool built_in = has(built_in_tuners(), name_or_path);
  std::error_code error;
  if (!built_in && is_identifier(name_or_path) && !std::filesystem::exists(name_or_path, error)) {
    throw InputError("{}", unknown_name("tuner or file", name_or_path, built_in_tuners()));
  }
  const std::string path = built_in ? "tuners/" + name_or_path + ".json" : name_or_path;
  const Json json = parse_json(
      built_in ? std::string(embedded_files().at(path)) : read_text(path, kMaxFileBytes), path);
  return ProblemReader(path, built_in ? Storage::embedded : Storage::disk).read({json, path});
}

}  // namespace hiptune
