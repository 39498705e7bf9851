#include "problem/file/draft.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "problem/instance.hpp"
#include "problem/source/kernels.hpp"
#include "problem/value_json.hpp"

namespace hiptune {
namespace {

/// A C++ type as so many elements of one of ours.
struct Numbers {
  Type type = Type::uint8;
  int count = 1;
};

std::optional<Numbers> elements_named(std::string_view word) {
  static const std::map<std::string_view, Type> kTypes{
      {"bool", Type::uint8},     {"char", Type::int8},        {"uchar", Type::uint8},
      {"short", Type::int16},    {"ushort", Type::uint16},    {"int", Type::int32},
      {"uint", Type::uint32},    {"unsigned", Type::uint32},  {"long", Type::int64},
      {"size_t", Type::uint64},  {"ptrdiff_t", Type::int64},  {"half", Type::float16},
      {"__half", Type::float16}, {"_Float16", Type::float16}, {"float", Type::float32},
      {"double", Type::float64}};
  if (kTypes.contains(word)) return Numbers{kTypes.at(word)};
  const std::string_view stem = word.substr(0, word.size() - 1);
  if (kTypes.contains(stem) && word.back() >= '2' && word.back() <= '4')
    return Numbers{kTypes.at(stem), word.back() - '0'};
  const auto* const own = std::ranges::find(kNames<Type>, word.substr(0, word.rfind("_t")));
  if (own == kNames<Type>.end()) return std::nullopt;
  return Numbers{static_cast<Type>(own - kNames<Type>.begin())};
}

bool is_macro_name(std::string_view word) {
  return is_identifier(word) && word.size() > 1 && word[0] != '_' &&
         std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

class Drafter {
 public:
  Drafter(const Source& source, Tokens tokens, KernelDefinition kernel)
      : headers_(source.headers), tokens_(tokens), kernel_(std::move(kernel)) {
    for (const std::string_view token : tokens) {
      const std::vector<std::string_view> line =
          is_directive(token) ? tokens_of(token.substr(1)) : std::vector<std::string_view>{};
      if (line.size() > 1 && line[0] == "define")
        meanings_[line[1]].assign(line.begin() + 2, line.end());
    }
    for (const Declaration& declaration : declarations_of(tokens)) note(declaration);
    for (const Tokens parameter : kernel_.template_parameters) {
      if (is_type(parameter)) meanings_[declared_name(parameter)] = {"float"};
    }
  }

  Json draft() {
    choose_sizes();
    choose_parameters();
    Json arguments = Json::array();
    for (const Tokens parameter : kernel_.parameters) arguments.push_back(argument(parameter));
    for (const Declaration& variable : constants_) arguments.push_back(constant_array(variable));
    Json sizes = Json::object();
    Json cpu_sizes = Json::object();
    for (const std::string& size : sizes_) {
      const std::size_t factors = std::max(sizes_.size(), block_.size());
      sizes[size] = 1 << (24 / factors);
      cpu_sizes[size] = 1 << (16 / factors);
    }
    return {{"sizes", sizes},
            {"cpu_sizes", cpu_sizes},
            {"parameters", parameters_},
            {"constraints",
             Json::array({fmt::format("{} <= max_threads_per_block", fmt::join(block_, " * "))})},
            {"arguments", arguments},
            {"launch", launch()},
            {"reference", launch()}};
  }

 private:
  static bool is_type(Tokens parameter) {
    return parameter[0] == "typename" || parameter[0] == "class";
  }
  static bool is_pointer(Tokens parameter) {
    return mentions(parameter, "*") || mentions(parameter, "[");
  }

  void note(const Declaration& declaration) {
    const Tokens own = declaration.tokens;
    const auto equals = std::ranges::find(own, "=");
    if (parameter_list_of(own) < own.size()) return;
    if (own[0] == "typedef") {
      meanings_[declared_name(own)].assign(own.begin() + 1, own.end() - 2);
    } else if (equals != own.end()) {
      meanings_[declared_name(own)].assign(equals + 1, own.end() - 1);
    } else if (mentions(own, "__constant__")) {
      constants_.push_back(declaration);
    }
  }

  std::optional<Numbers> elements_of(Tokens declaration, int depth = 0) const {
    constexpr int kDeepest = 8;
    std::optional<Numbers> found;
    for (const std::string_view word : declaration) {
      if (word == "[" || word == "=") break;
      const auto meaning = meanings_.find(word);
      const std::optional<Numbers> own = meaning != meanings_.end() && depth < kDeepest
                                             ? elements_of(meaning->second, depth + 1)
                                             : elements_named(word);
      // In `long int` the first word decides.
      if (own && !(found && word == "int")) found = own;
    }
    if (found && is_integer(found->type) && mentions(declaration, "unsigned"))
      found->type = static_cast<Type>(static_cast<int>(found->type) | 1);
    return found;
  }

  Numbers require_elements(Tokens declaration) const {
    if (const std::optional<Numbers> found = elements_of(declaration)) return *found;
    throw InputError(
        "the type of '{}' is no number; write the problem file by hand, with a buffer of uint8 for "
        "a pointer to a struct",
        fmt::join(declaration, " "));
  }

  bool is_size(Tokens parameter) const {
    if (is_pointer(parameter)) return false;
    const Type type = require_elements(parameter).type;
    return is_integer(type) && bytes_of(type) >= 4;
  }

  /// Apart from the names that every expression has.
  static std::string size_name(Tokens parameter) {
    const std::string name(declared_name(parameter));
    return built_in_names({}, {}).contains(name) ? name + '_' : name;
  }

  void choose_sizes() {
    for (const Tokens parameter : kernel_.parameters) {
      if (is_size(parameter)) sizes_.push_back(size_name(parameter));
    }
    if (sizes_.empty()) sizes_.emplace_back("n");
  }

  std::size_t dimensions() const {
    const Tokens body = kernel_.body;
    for (std::size_t at = 2; at < body.size(); ++at) {
      if ((body[at] == "y" && body[at - 2].ends_with("Idx")) || body[at].ends_with("Idx_y"))
        return 2;
    }
    return 1;
  }

  /// The template's numbers, and the macros that the kernel uses and that could be ours to set.
  std::vector<std::string> settings() const {
    std::vector<std::string> names;
    for (const Tokens parameter : kernel_.template_parameters) {
      if (!is_type(parameter)) names.emplace_back(declared_name(parameter));
    }
    for (const std::string_view word : kernel_.body) {
      if (std::ranges::count(names, word) > 0 ||
          !(is_macro_name(word) || word.starts_with("block_size")))
        continue;
      if (meanings_.contains(word) ? number_of(word).has_value() : !is_declared(word))
        names.emplace_back(word);
    }
    return names;
  }

  bool is_declared(std::string_view word) const {
    if (word.starts_with("HIP") ||
        headers_.find(fmt::format("#define {} ", word)) != std::string::npos)
      return true;
    const auto first = std::ranges::find(tokens_, word);
    return first != tokens_.begin() && first + 1 != tokens_.end() &&
           (first[1] == "=" || (is_identifier(first[-1]) && first[-1] != "return") ||
            std::ranges::any_of(kernel_.parameters,
                                [&](Tokens one) { return declared_name(one) == word; }));
  }

  std::optional<std::int64_t> number_of(std::string_view word) const {
    const auto meaning = meanings_.find(word);
    const Value value = value_from_text(
        meaning != meanings_.end() && meaning->second.size() == 1 ? meaning->second[0] : word);
    return value.is_integer() ? std::optional(value.integer()) : std::nullopt;
  }

  void choose_parameters() {
    const std::regex block_like("(block(_?(size|dim))?|threads(_per_block)?|num_threads)(_?[xy])?",
                                std::regex::icase);
    const bool flat = dimensions() == 1;
    block_ =
        flat ? std::vector<std::string>{"BLOCK"} : std::vector<std::string>{"BLOCK_X", "BLOCK_Y"};
    Json others = Json::object();
    for (const std::string& name : settings()) {
      const std::string lower = lower_case(name);
      if (!std::regex_match(name, block_like)) {
        others[name] = {number_of(name).value_or(1)};
      } else if (lower.ends_with('x') || lower.ends_with('y')) {
        (lower.ends_with('x') ? block_.front() : block_.back()) = name;
      } else {
        std::ranges::fill(block_, name);
      }
    }
    for (const std::string& name : block_)
      parameters_[name] = flat ? Json{64, 128, 256, 512, 1024} : Json{8, 16, 32};
    parameters_.update(others);
  }

  Json argument(Tokens parameter) const {
    const auto [type, count] = require_elements(parameter);
    Json json{{"name", declared_name(parameter)}, {"type", name_of(type)}};
    if (!is_pointer(parameter)) {
      json["value"] = is_size(parameter) ? Json(size_name(parameter))
                      : is_integer(type) ? Json(1)
                                         : Json(0.5);
      return json;
    }
    const bool square = sizes_.size() < block_.size();
    json["count"] = fmt::format("{}{}{}", fmt::join(sizes_, " * "), square ? " ** 2" : "",
                                count > 1 ? fmt::format(" * {}", count) : "");
    json["role"] = std::ranges::find(parameter, "const") < std::ranges::find(parameter, "*")
                       ? "input"
                       : "inout";
    return json;
  }

  Json constant_array(const Declaration& variable) const {
    const Tokens own = variable.tokens;
    const auto [type, width] = require_elements(own);
    std::string count = std::to_string(width);
    for (const std::string_view token : Tokens(std::ranges::find(own, "["), own.end())) {
      count += token == "[" ? " * (" : token == "]" ? ")" : token == ";" ? "" : spelt_out(token);
    }
    const Expression all(count, "the length of " + std::string(declared_name(own)));
    return {{"name", declared_name(own)},
            {"type", name_of(type)},
            {"count", all.integer({}, 1)},
            {"role", "input"},
            {"symbol", variable.scope + std::string(declared_name(own))}};
  }

  std::string spelt_out(std::string_view token, int depth = 0) const {
    constexpr int kDeepest = 4;
    if (!meanings_.contains(token) || depth == kDeepest)
      return token == "/" ? "//" : std::string(token);
    std::string text = "(";
    for (const std::string_view part : meanings_.at(token)) text += spelt_out(part, depth + 1);
    return text + ')';
  }

  Json launch() const {
    std::vector<std::string_view> template_arguments;
    template_arguments.reserve(kernel_.template_parameters.size());
    for (const Tokens parameter : kernel_.template_parameters)
      template_arguments.push_back(is_type(parameter) ? "float" : declared_name(parameter));
    Json json{
        {"kernel", template_arguments.empty()
                       ? kernel_.name
                       : fmt::format("{}<{}>", kernel_.name, fmt::join(template_arguments, ", "))},
        {"block", block_}};
    for (std::size_t i = 0; i < block_.size(); ++i)
      json["grid"].push_back(
          fmt::format("ceil_div({}, {})", sizes_[std::min(i, sizes_.size() - 1)], block_[i]));
    if (mentions(tokens_, "HIP_DYNAMIC_SHARED") ||
        std::ranges::adjacent_find(tokens_, [](auto a, auto b) {
          return a == "extern" && b == "__shared__";
        }) != tokens_.end())
      json["shared_bytes"] = fmt::format("16 * {}", fmt::join(block_, " * "));
    return json;
  }

  const std::string& headers_;
  Tokens tokens_;
  KernelDefinition kernel_;
  /// Of macros, constants and other names for types.
  std::map<std::string_view, std::vector<std::string_view>> meanings_;
  std::vector<Declaration> constants_;
  std::vector<std::string> sizes_;
  std::vector<std::string> block_;
  Json parameters_ = Json::object();
};

KernelDefinition choose_kernel(Tokens tokens, const std::string& wanted) {
  const std::vector<KernelDefinition> kernels = kernels_in(tokens);
  std::vector<std::string> names;
  for (const KernelDefinition& kernel : kernels) {
    if (kernel.name == wanted || kernel.name.ends_with("::" + wanted)) return kernel;
    names.push_back(kernel.name);
  }
  if (kernels.empty()) throw InputError("it defines no __global__ function");
  if (!wanted.empty()) throw InputError("--kernel: {}", unknown_name("kernel", wanted, names));
  return kernels[0];
}

}  // namespace

Json draft_problem(const Path& source, const std::string& kernel, const Path& problem_folder) {
  const Source loaded = load_source(source, Storage::disk);
  const std::vector<std::string_view> tokens = tokens_of(loaded.text);
  Json json{{"format", 1}, {"source", std::filesystem::relative(source, problem_folder).string()}};
  try {
    json.update(Drafter(loaded, tokens, choose_kernel(tokens, kernel)).draft());
  } catch (const InputError& error) {
    throw InputError("{}: {}", source.string(), error.what());
  }
  return json;
}

}  // namespace hiptune
