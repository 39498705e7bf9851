#include "problem/problem_file.hpp"

#include <algorithm>

#include "problem/data_rules.hpp"
#include "problem/file/arguments.hpp"
#include "problem/file/common.hpp"
#include "problem/file/t1.hpp"
#include "problem/source/kernels.hpp"
#include "support/embedded.hpp"

namespace hiptune {
namespace {

constexpr int kProblemFormat = 1;
constexpr std::size_t kMaxFileBytes = 4 * kMiB;

using Names = std::vector<std::string>;

class ProblemReader {
 public:
  ProblemReader(Path path, Storage storage, const HostCode& host)
      : path_(std::move(path)),
        storage_(storage),
        host_(host),
        sources_(path_.parent_path(), storage) {
    problem_.host_reference = host.reference;
    problem_.prepare = host.prepare;
    problem_.derive = host.derive;
    problem_.summarise = host.summarise;
  }

  ProblemRules read(const JsonPlace& file) {
    file.require_format(kProblemFormat);
    file.allow_keys(
        {"$schema",       "format",           "name",        "description", "source",
         "include_paths", "compiler_options", "sizes",       "cpu_sizes",   "also_check",
         "inherits",      "precisions",       "definitions", "parameters",  "constraints",
         "arguments",     "launch",           "reference",   "blas",        "flops",
         "bytes"});
    const std::optional<JsonPlace> name = file.find("name");
    problem_.name = problem_name(name ? name->text() : path_.stem().string(), name.value_or(file));
    if (const auto text = file.find("description")) problem_.description = one_line(text->text());
    read_sizes(file);
    for (const JsonPlace& item : file.items("inherits")) problem_.inherits.push_back(item.text());
    for (const JsonPlace& item : file.items("precisions")) {
      problem_.precisions.push_back(find_precision(item.value().display(), item.where()));
    }
    if (const auto definitions = file.find("definitions")) {
      for (const auto& [word, meaning] : definitions->members()) words_.define(word, meaning);
    }
    read_parameters(file.at("parameters"));
    for (const JsonPlace& item : file.items("constraints"))
      problem_.constraints.push_back(words_.varying(item));
    read_source(file);
    for (const std::string& word : host_.derived_names) words_.add_fixed(word, file);
    for (const std::string& word : host_.prepared_names) words_.add_varying(word, file);
    read_arguments(file.at("arguments"));
    problem_.launches = launches(file.at("launch"), problem_.source, false);
    if (const auto reference = file.find("reference")) read_reference(*reference);
    require_one_judge(file.find("reference").value_or(file.at("arguments")));
    if (const auto blas = file.find("blas")) {
      blas->allow_keys({"routine", "arguments"});
      problem_.blas.emplace().kernel = blas->at("routine").text();
      problem_.blas->arguments = arguments_of(*blas);
    }
    problem_.flops = words_.fixed(file.find("flops"));
    problem_.bytes = words_.fixed(file.find("bytes"));
    return std::move(problem_);
  }

 private:
  void read_source(const JsonPlace& file) {
    for (const JsonPlace& item : file.items("include_paths"))
      sources_.add_include_path(item.text());
    for (const JsonPlace& item : file.items("compiler_options")) {
      if (!item.json().is_object()) {
        sources_.add_option({item.text(), std::nullopt}, problem_);
        continue;
      }
      item.allow_keys({"option", "when"});
      sources_.add_option({item.at("option").text(), words_.varying(item.at("when"))}, problem_);
    }
    problem_.source = sources_.read(file.at("source"), problem_);
  }

  void read_arguments(const JsonPlace& place) {
    for (const JsonPlace& item : place.items()) {
      Argument argument = read_argument(item, problem_, words_, path_.parent_path());
      if (host_.contents.contains(argument.name))
        argument.content = data_as_given(host_.contents.at(argument.name), item.where());
      argument_names_.push_back(argument.name);
      problem_.arguments.push_back(std::move(argument));
    }
    for (const auto& [name, data] : host_.contents) {
      require_argument(name, "buffer", place);
    }
  }

  void require_argument(const std::string& name, std::string_view kind,
                        const JsonPlace& place) const {
    if (std::ranges::count(argument_names_, name) == 0)
      place.fail(unknown_name(kind, name, argument_names_));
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
        words_.add_fixed(name, size);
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

  void read_parameters(const JsonPlace& place) {
    for (const auto& [name, values] : place.members()) {
      if (name == "PRECISION" && !problem_.precisions.empty()) values.fail("this name is taken");
      words_.add_varying(name, values);
      problem_.parameters.push_back({name, *words_.fixed(values)});
    }
    if (problem_.parameters.size() > kMaxParameters) {
      place.fail(fmt::format("more than {} parameters", kMaxParameters));
    }
  }

  std::vector<Expression> dimensions(const JsonPlace& place) const {
    std::vector<Expression> dimensions;
    for (const JsonPlace& item : place.items()) dimensions.push_back(words_.varying(item));
    if (dimensions.empty() || dimensions.size() > 3) place.fail("give one to three dimensions");
    return dimensions;
  }

  Launch launch(const JsonPlace& place, const Source& source) const {
    Launch launch;
    launch.kernel = place.at("kernel").text();
    if (storage_ == Storage::disk &&
        std::ranges::count(problem_.parameters, launch.kernel, &ParameterRule::name) == 0)
      require_kernel(source.text, launch.kernel, place.at("kernel").where());
    launch.block = dimensions(place.at("block"));
    launch.grid = dimensions(place.at("grid"));
    if (const auto bytes = place.find("shared_bytes")) launch.shared_bytes = words_.varying(*bytes);
    if (const auto when = place.find("when")) launch.when = words_.varying(*when);
    if (const auto repeat = place.find("repeat")) launch.repeat = words_.varying(*repeat);
    launch.arguments = arguments_of(place);
    return launch;
  }

  Names arguments_of(const JsonPlace& place) const {
    Names names;
    for (const Argument& argument : problem_.arguments) {
      if (!place.find("arguments") && argument.symbol.empty()) names.push_back(argument.name);
    }
    for (const JsonPlace& item : place.items("arguments")) {
      require_argument(item.text(), "argument", item);
      names.push_back(item.text());
    }
    return names;
  }

  std::vector<Launch> launches(const JsonPlace& place, const Source& source,
                               bool of_reference) const {
    std::vector<Launch> launches;
    for (const JsonPlace& item : place.items()) {
      Names keys{"kernel", "block", "grid", "shared_bytes", "arguments", "when", "repeat"};
      if (of_reference && launches.empty()) keys.emplace_back("source");
      item.allow_keys(keys);
      launches.push_back(launch(item, source));
    }
    if (launches.empty()) place.fail("give at least one launch");
    return launches;
  }

  void read_reference(const JsonPlace& place) {
    Reference& reference = problem_.reference.emplace();
    const std::vector<JsonPlace> items = place.items();
    if (const auto own = items.empty() ? std::nullopt : items[0].find("source"))
      reference.source = sources_.read(*own, {});
    reference.launches =
        launches(place, reference.source ? *reference.source : problem_.source, true);
  }

  void require_one_judge(const JsonPlace& place) const {
    int results = 0;
    int stated = 0;
    for (const Argument& argument : problem_.arguments) {
      results += argument.role && is_result(*argument.role) ? 1 : 0;
      stated += argument.expected ? 1 : 0;
    }
    if (problem_.is_verified() && results == 0)
      place.fail("there is nothing to compare: no buffer has the role 'output' or 'inout'");
    if (stated > 0 && stated < results)
      place.fail("give 'expected' for every output and inout, or for none");
    if (std::ranges::count(std::array{stated > 0, problem_.reference.has_value(),
                                      problem_.host_reference != nullptr},
                           true) > 1)
      place.fail("give either one reference or 'expected' results");
  }

  Path path_;
  Storage storage_;
  const HostCode& host_;
  SourceReader sources_;
  Vocabulary words_;
  ProblemRules problem_;
  Names argument_names_;
};

}  // namespace

std::vector<std::string> built_in_tuners() {
  std::vector<std::string> names;
  for (const auto& file : embedded_files()) {
    if (Path(file.first).parent_path() == "tuners") names.push_back(Path(file.first).stem());
  }
  return names;
}

ProblemText find_problem(const std::string& name_or_path) {
  const std::string path = "tuners/" + name_or_path + ".json";
  const bool built_in = embedded_files().contains(path);
  std::error_code error;
  if (!built_in && is_identifier(name_or_path) && !std::filesystem::exists(name_or_path, error)) {
    throw InputError("{}", unknown_name("tuner or file", name_or_path, built_in_tuners()));
  }
  if (!built_in) return {read_text(name_or_path, kMaxFileBytes), name_or_path, Storage::disk};
  return {std::string(embedded_files().at(path)), path, Storage::embedded};
}

ProblemRules read_problem(const ProblemText& text, const HostCode& host, Reading reading) {
  const Json json = parse_json(text.json, text.path.string());
  const JsonPlace file(json, text.path);
  if (!is_t1(file)) return ProblemReader(text.path, text.storage, host).read(file);
  if (host.prepare || host.derive || !host.contents.empty())
    file.fail("a T1 problem takes no host code but a reference");
  ProblemRules problem = read_t1_space(file, text.path);
  if (reading == Reading::whole) read_t1_kernel(file, text.path.parent_path(), problem);
  problem.host_reference = host.reference;
  return problem;
}

}  // namespace hiptune
