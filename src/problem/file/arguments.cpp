#include "problem/file/arguments.hpp"

#include "problem/data_rules.hpp"

namespace hiptune {
namespace {

class ArgumentReader {
 public:
  ArgumentReader(const ProblemRules& problem, const Vocabulary& words, const Path& folder)
      : problem_(problem), words_(words), folder_(folder) {}

  Argument read(const JsonPlace& place) const {
    place.allow_keys({"name", "type", "value", "count", "role", "tolerance", "fill", "expected",
                      "symbol", "of", "shape", "strides", "box", "swizzle"});
    Argument argument{.name = place.at("name").text(), .amount = Expression()};
    place.require_identifier(argument.name);
    if (std::ranges::count(problem_.arguments, argument.name, &Argument::name) > 0)
      place.fail("another argument has this name");
    if (lower_case(place.at("type").text()) == "tensor_map") {
      argument.map = tensor_map(place);
      return argument;
    }
    argument.type = type(place.at("type"));
    const std::optional<JsonPlace> value = place.find("value");
    argument.prepared = problem_.prepare && !value && !place.find("count");
    if (argument.prepared) {
      place.allow_keys({"name", "type", "role"});
      if (role(place) != Role::input) place.fail("only an input is prepared; give a 'count'");
      argument.role = Role::input;
    } else if (value.has_value() == place.find("count").has_value()) {
      place.fail("give either a 'value' (a scalar) or a 'count' (a buffer)");
    } else if (value) {
      place.allow_keys({"name", "type", "value"});
      argument.amount = words_.varying(*value);
    } else {
      read_buffer(place, argument);
    }
    return argument;
  }

 private:
  static Role role(const JsonPlace& place) {
    return from_name<Role>(place.at("role").text(), "role", place.at("role").where());
  }

  void read_buffer(const JsonPlace& place, Argument& argument) const {
    place.allow_keys({"name", "type", "count", "role", "tolerance", "fill", "expected", "symbol"});
    argument.role = role(place);
    const JsonPlace count = place.at("count");
    argument.amount =
        argument.role == Role::workspace ? words_.varying(count) : *words_.fixed(count);
    if (const auto rule = place.find("tolerance")) argument.tolerance = tolerance(*rule);
    const std::vector<JsonPlace> fills = place.items("fill");
    for (const JsonPlace& item : fills) {
      if (argument.role != Role::input && argument.role != Role::inout)
        item.fail("only an input or an inout is filled");
      item.allow_keys({"range", "value", "file", "step"});
      if (!comes_from_the_host(item)) {
        argument.fills.push_back(fill(item));
      } else if (fills.size() == 1) {
        argument.content = data(item);
      } else {
        item.fail(
            "a file, a list or an expression of the index fills the whole buffer, so it stands "
            "alone");
      }
    }
    if (const auto expected = place.find("expected")) {
      if (!is_result(*argument.role))
        expected->fail("only an output or an inout has a result to expect");
      argument.expected = data(*expected);
    }
    if (const auto symbol = place.find("symbol")) {
      argument.symbol = symbol->text();
      if (argument.role != Role::input) symbol->fail("only an input is copied to a variable");
      if (!is_identifier(argument.symbol.substr(argument.symbol.rfind(':') + 1)) ||
          argument.symbol != one_line(argument.symbol))
        symbol->fail("this is not a variable's name");
    }
  }

  bool comes_from_the_host(const JsonPlace& fill) const {
    const std::optional<JsonPlace> value = fill.find("value");
    return fill.find("file") ||
           (value && (value->json().is_array() ||
                      std::ranges::count(words_.of_element(*value).names(), kIndexName) > 0));
  }

  DataRule data(const JsonPlace& place) const {
    place.allow_keys({"value", "file"});
    if (place.json().size() != 1) place.fail("give either a 'value' or a 'file'");
    if (const auto file = place.find("file"))
      return data_from_file(folder_ / file->text(), file->where());
    return data_from_expression(words_.of_element(place.at("value")));
  }

  FillRule fill(const JsonPlace& place) const {
    const std::optional<JsonPlace> value = place.find("value");
    if (value && place.find("range")) place.fail("give either a 'range' or a 'value'");
    const std::vector<JsonPlace> ends =
        value ? std::vector{*value, *value} : place.at("range").items();
    if (ends.size() != 2) place.at("range").fail("give its two ends");
    return {*words_.fixed(ends[0]), *words_.fixed(ends[1]),
            words_.fixed(place.find("step")).value_or(Expression("1"))};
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
      rule.relative = words_.fixed(place);
      return rule;
    }
    place.allow_keys({"relative", "absolute", "terms", "accumulator"});
    rule.relative = words_.fixed(place.find("relative"));
    rule.absolute = words_.fixed(place.find("absolute"));
    rule.terms = words_.fixed(place.find("terms"));
    if (const auto accumulator = place.find("accumulator")) rule.accumulator = type(*accumulator);
    return rule;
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
    for (const JsonPlace& item : place.at("shape").items())
      rule.shape.push_back(words_.varying(item));
    for (const JsonPlace& item : place.items("strides"))
      rule.strides.push_back(words_.varying(item));
    for (const JsonPlace& item : place.at("box").items()) rule.box.push_back(words_.varying(item));
    if (const auto swizzle = place.find("swizzle")) rule.swizzle_bytes = words_.varying(*swizzle);
    const std::size_t rank = rule.shape.size();
    if (rank == 0 || rank > kMostDimensions || rule.box.size() != rank ||
        (!rule.strides.empty() && rule.strides.size() != rank - 1)) {
      place.fail("'shape' and 'box' have 1 to 5 dimensions alike, and 'strides' one fewer");
    }
    return rule;
  }

  const ProblemRules& problem_;
  const Vocabulary& words_;
  const Path& folder_;
};

}  // namespace

Argument read_argument(const JsonPlace& place, const ProblemRules& problem, const Vocabulary& words,
                       const Path& folder) {
  return ArgumentReader(problem, words, folder).read(place);
}

}  // namespace hiptune
