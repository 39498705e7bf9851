#include "problem/formats/argument_json.hpp"

#include <algorithm>
#include <climits>

#include "support/enum_names.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

ArgumentType type_at(const JsonPlace& place) { return type_named(place.text(), place.where()); }

Role role_at(const JsonPlace& argument) {
  return from_name<Role>(argument.at("role").text(), "role", argument.at("role").where());
}

ToleranceRule read_tolerance(const JsonPlace& place) {
  if (!place.json().is_object()) return {.relative = place.expression()};
  place.allow_keys({"relative", "absolute", "terms", "accumulator"});
  const std::optional<JsonPlace> accumulator = place.find("accumulator");
  return {.relative = expression_at(place, "relative"),
          .absolute = expression_at(place, "absolute"),
          .terms = expression_at(place, "terms"),
          .accumulator = accumulator ? type_at(*accumulator) : kReal};
}

Content read_content(const JsonPlace& place) {
  place.allow_keys({"value", "file"});
  if (place.json().size() != 1) place.fail("give either a 'value' or a 'file'");
  if (const auto file = place.find("file")) return DataFile{file->text()};
  return place.at("value").expression();
}

FillRule read_fill(const JsonPlace& place) {
  const std::optional<JsonPlace> value = place.find("value");
  if (value && place.find("range")) place.fail("give either a 'range' or a 'value'");
  if (value) return {.low = value->expression(), .step = expression_at(place, "step")};
  const std::vector<JsonPlace> ends = place.at("range").items();
  if (ends.size() != 2) place.at("range").fail("give its two ends");
  return {ends[0].expression(), ends[1].expression(), expression_at(place, "step")};
}

BufferArgument read_buffer(const JsonPlace& place, ArgumentType type) {
  place.allow_keys({"name", "type", "count", "role", "tolerance", "fill", "expected", "order",
                    "compare", "symbol", "pointers"});
  BufferArgument buffer{
      .type = type, .count = place.at("count").expression(), .role = role_at(place)};
  if (const auto rule = place.find("tolerance")) buffer.tolerance = read_tolerance(*rule);
  const std::vector<JsonPlace> fills = place.items("fill");
  for (const JsonPlace& item : fills) {
    item.allow_keys({"range", "value", "file", "step"});
    if (!item.find("file")) {
      buffer.fills.push_back(read_fill(item));
    } else if (fills.size() == 1) {
      buffer.content = read_content(item);
    } else {
      item.fail("a file fills the whole buffer, so it stands alone");
    }
  }
  if (const auto expected = place.find("expected")) buffer.expected = read_content(*expected);
  if (const auto order = place.find("order"))
    buffer.any_order = order->one_of({"fixed", "any"}, "order") == 1;
  buffer.is_compared = place.value_or("compare", true);
  if (const auto symbol = place.find("symbol")) {
    buffer.symbol = symbol->text();
    if (buffer.symbol.empty()) symbol->fail("this is not a variable's name");
  }
  if (const auto pointers = place.find("pointers")) {
    pointers->allow_keys({"file", "into"});
    buffer.pointers = {{pointers->at("file").text()},
                       pointers->at("into").as<std::vector<std::string>>()};
  }
  return buffer;
}

TensorMapArgument read_tensor_map(const JsonPlace& place) {
  place.allow_keys({"name", "type", "of", "shape", "strides", "box", "swizzle"});
  return {.buffer = place.at("of").text(),
          .shape = expressions_at(place, "shape"),
          .strides = expressions_at(place, "strides"),
          .box = expressions_at(place, "box"),
          .swizzle_bytes = expression_at(place, "swizzle").value_or(Expression())};
}

TextureArgument read_texture(const JsonPlace& place) {
  place.allow_keys({"name", "type", "of", "width", "height", "channels"});
  const std::optional<Expression> channels = expression_at(place, "channels");
  return {.buffer = place.at("of").text(),
          .width = expression_at(place, "width"),
          .height = expression_at(place, "height"),
          .channels =
              channels ? static_cast<int>(std::min<std::int64_t>(channels->integer({}, 1), INT_MAX))
                       : 1};
}

PointerTableArgument read_pointer_table(const JsonPlace& place) {
  place.allow_keys({"name", "type", "of"});
  PointerTableArgument table;
  for (const JsonPlace& item : place.at("of").items()) table.buffers.push_back(item.text());
  return table;
}

/// A field that is only a name stands for a member and an argument that both have it.
StructField read_field(const JsonPlace& place) {
  if (!place.json().is_object()) return {.member = place.text(), .argument = place.text()};
  place.allow_keys({"member", "argument", "offset"});
  const std::optional<Expression> offset = expression_at(place, "offset");
  return {.member = place.at("member").text(),
          .argument = place.find("argument").value_or(place.at("member")).text(),
          .offset = offset ? std::optional(offset->integer({}, 0)) : std::nullopt};
}

StructArgument read_struct(const JsonPlace& place) {
  place.allow_keys({"name", "type", "fields"});
  StructArgument structure;
  for (const JsonPlace& item : place.items("fields")) structure.fields.push_back(read_field(item));
  return structure;
}

decltype(Argument::kind) read_kind(const JsonPlace& place,
                                   const std::vector<ParameterRule>& parameters) {
  const std::string written = place.at("type").text();
  const std::string kind = lower_case(written);
  if (kind == "tensor_map") return read_tensor_map(place);
  if (kind == "texture") return read_texture(place);
  if (kind == "pointers") return read_pointer_table(place);
  if (kind == "struct") return read_struct(place);
  if (kind == "pointer") {
    place.allow_keys({"name", "type", "of", "offset"});
    return PointerArgument{place.at("of").text(),
                           expression_at(place, "offset").value_or(0).integer({}, 0)};
  }
  if (kind == "null") {
    place.allow_keys({"name", "type"});
    return NullArgument{};
  }
  if (is_type_parameter(written, parameters)) {
    if (!place.find("count")) place.at("type").fail("only a buffer's type can be a parameter");
    BufferArgument buffer = read_buffer(place, kReal);
    buffer.type_parameter = written;
    return buffer;
  }
  const ArgumentType type = type_at(place.at("type"));
  const bool has_value = place.find("value").has_value();
  const bool has_count = place.find("count").has_value();
  if (has_value && !has_count) {
    place.allow_keys({"name", "type", "value"});
    return ScalarArgument{type, place.at("value").expression()};
  }
  if (has_count && !has_value) return read_buffer(place, type);
  if (has_count || !place.find("role") || role_at(place) != Role::input)
    place.fail("give either a 'value' (a scalar) or a 'count' (a buffer)");
  place.allow_keys({"name", "type", "role"});
  return PreparedArgument{type};
}

Json type_json(const ArgumentType& type) { return type ? name_of(*type) : "real"; }

/// Returns null for data that only the program has.
Json content_json(const std::optional<Content>& content) {
  if (!content) return nullptr;
  if (const auto* file = std::get_if<DataFile>(&*content)) return {{"file", file->path.string()}};
  if (const auto* element = std::get_if<Expression>(&*content)) return {{"value", *element}};
  return nullptr;
}

Json members_of(const ScalarArgument& scalar) {
  return {{"type", type_json(scalar.type)}, {"value", scalar.value}};
}

Json members_of(const PreparedArgument& prepared) {
  return {{"type", type_json(prepared.type)}, {"role", "input"}};
}

Json members_of(const BufferArgument& buffer) {
  const ToleranceRule& rule = buffer.tolerance;
  Json fills = Json::array();
  for (const FillRule& fill : buffer.fills) {
    fills.push_back(
        without_empty_members({{fill.high ? "range" : "value",
                                fill.high ? Json::array({fill.low, *fill.high}) : Json(fill.low)},
                               {"step", fill.step}}));
  }
  return {{"type",
           buffer.type_parameter.empty() ? type_json(buffer.type) : Json(buffer.type_parameter)},
          {"count", buffer.count},
          {"role", name_of(buffer.role)},
          {"tolerance",
           without_empty_members(
               {{"relative", rule.relative},
                {"absolute", rule.absolute},
                {"terms", rule.terms},
                {"accumulator", rule.accumulator ? type_json(rule.accumulator) : Json()}})},
          {"fill", buffer.content ? content_json(buffer.content) : fills},
          {"expected", content_json(buffer.expected)},
          {"order", buffer.any_order ? Json("any") : Json()},
          {"compare", buffer.is_compared ? Json() : Json(false)},
          {"symbol", buffer.symbol},
          {"pointers", buffer.pointers ? Json{{"file", buffer.pointers->file.path.string()},
                                              {"into", buffer.pointers->targets}}
                                       : Json()}};
}

Json members_of(const NullArgument& /*null*/) { return {{"type", "null"}}; }

Json members_of(const PointerArgument& pointer) {
  return {{"type", "pointer"}, {"of", pointer.buffer}, {"offset", pointer.offset}};
}

Json members_of(const PointerTableArgument& table) {
  return {{"type", "pointers"}, {"of", table.buffers}};
}

Json members_of(const TextureArgument& texture) {
  return {{"type", "texture"},
          {"of", texture.buffer},
          {"width", texture.width},
          {"height", texture.height},
          {"channels", texture.channels == 1 ? Json() : Json(texture.channels)}};
}

Json members_of(const StructArgument& structure) {
  Json fields = Json::array();
  for (const StructField& field : structure.fields) {
    const Json whole =
        without_empty_members({{"member", field.member},
                               {"argument", field.argument == field.member ? "" : field.argument},
                               {"offset", field.offset}});
    fields.push_back(whole.size() == 1 ? Json(field.member) : whole);
  }
  return {{"type", "struct"}, {"fields", fields}};
}

Json members_of(const TensorMapArgument& map) {
  return {{"type", "tensor_map"},   {"of", map.buffer}, {"shape", map.shape},
          {"strides", map.strides}, {"box", map.box},   {"swizzle", map.swizzle_bytes}};
}

}  // namespace

ArgumentType type_named(std::string_view name, std::string_view where) {
  return lower_case(name) == "real" ? kReal : from_name<ElementType>(name, "type", where);
}

bool is_type_parameter(const std::string& name, const std::vector<ParameterRule>& parameters) {
  return std::ranges::count(parameters, name, &ParameterRule::name) > 0 &&
         lower_case(name) != "real" &&
         std::ranges::count(kNames<ElementType>, lower_case(name)) == 0;
}

std::optional<Expression> expression_at(const JsonPlace& place, const std::string& key) {
  const std::optional<JsonPlace> found = place.find(key);
  return found ? std::optional(found->expression()) : std::nullopt;
}

std::vector<Expression> expressions_at(const JsonPlace& place, const std::string& key) {
  std::vector<Expression> expressions;
  for (const JsonPlace& item : place.items(key)) expressions.push_back(item.expression());
  return expressions;
}

Argument read_argument(const JsonPlace& place, const std::vector<ParameterRule>& parameters) {
  place.allow_keys({"name",     "type",     "value",  "count",   "role",   "tolerance",
                    "fill",     "expected", "order",  "compare", "symbol", "of",
                    "shape",    "strides",  "box",    "swizzle", "width",  "height",
                    "channels", "fields",   "offset", "pointers"});
  return {.name = place.at("name").text(),
          .kind = read_kind(place, parameters),
          .where = place.where()};
}

void to_json(Json& json, const Expression& expression) { json = expression.as_value(); }

void to_json(Json& json, const Argument& argument) {
  json = {{"name", argument.name}};
  json.update(without_empty_members(
      std::visit([](const auto& kind) { return members_of(kind); }, argument.kind)));
}

Json without_empty_members(const Json& object) {
  Json kept = Json::object();
  for (const auto& member : object.items()) {
    const Json& value = member.value();
    const bool is_empty = value.is_string() ? value.get<std::string>().empty() : value.empty();
    if (!is_empty) kept[member.key()] = value;
  }
  return kept;
}

}  // namespace hiptune
