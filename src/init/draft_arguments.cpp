#include "init/draft_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "hiptune/error.hpp"

namespace hiptune {
namespace {

/// A kernel may read any entry of a table, and most read only the first few.
constexpr int kTableEntries = 2;
constexpr int kTextureSide = 1024;
/// A buffer of large structs would otherwise exceed a device's memory.
constexpr std::int64_t kMostElementsOfStructs = std::int64_t{1} << 27;

ElementType element_named(const std::string& name) {
  const auto* const found = std::ranges::find(kNames<ElementType>, name);
  if (found == kNames<ElementType>.end()) throw Error("there is no element type " + name);
  return static_cast<ElementType>(found - kNames<ElementType>.begin());
}

class ArgumentDrafter {
 public:
  ArgumentDrafter(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft)
      : facts_(facts), sizes_(sizes), draft_(draft) {}

  void run() {
    std::vector<std::string> passed;
    passed.reserve(facts_.parameters.size());
    for (const ParameterFacts& parameter : facts_.parameters)
      passed.push_back(parameter.is_struct ? add_struct(parameter) : add_slot(parameter.whole));
    for (const Slot& variable : facts_.constant_variables) {
      BufferArgument buffer{.type = element_named(variable.element),
                            .count = variable.count,
                            .symbol = variable.name};
      add_buffer(variable.name.substr(variable.name.rfind(':') + 1), variable, std::move(buffer));
    }
    // A texture's buffer is no parameter, but would be passed by default.
    if (has_texture_) draft_.definition.launches[0].arguments = passed;
    note("These scalars are guessed", guessed_scalars_);
    note("These hold structs, enums or bools, and are filled with zeros", zeroed_buffers_);
    note("These counts are capped, and may be too small", capped_buffers_);
    note("These pointers are optional, and null", null_pointers_);
  }

 private:
  void note(std::string_view what, const std::vector<std::string>& names) {
    if (!names.empty()) draft_.notes.push_back(fmt::format("{}: {}", what, fmt::join(names, ", ")));
  }

  template <class Kind>
  std::string add(const std::string& wanted, Kind kind) {
    draft_.definition.arguments.push_back({claim_name(wanted, taken_), std::move(kind)});
    return draft_.definition.arguments.back().name;
  }

  std::string add_struct(const ParameterFacts& parameter) {
    StructArgument argument;
    for (const Slot& member : parameter.members) {
      const std::size_t dot = member.name.find('.');
      argument.fields.push_back({.member = member.name.substr(dot + 1),
                                 .argument = add_slot(member),
                                 .offset = member.offset});
    }
    return add(parameter.whole.name, std::move(argument));
  }

  std::string add_slot(const Slot& slot) {
    switch (slot.kind) {
      case Slot::Kind::numbers:
        return add_scalar(slot);
      case Slot::Kind::pointer:
        return add_pointee(slot.name, slot);
      case Slot::Kind::pointer_table:
        return add_table(slot);
      case Slot::Kind::texture:
        return add_texture(slot);
      default:
        null_pointers_.push_back(slot.name);
        return add(slot.name, NullArgument());
    }
  }

  std::string add_scalar(const Slot& slot) {
    const std::string text = sizes_.expression_of(slot);
    Expression value(text);
    if (!sizes_.name_by_slot.contains(&slot)) {
      const Value number = value.evaluate(Scope());
      value = Expression::constant(slot.count == 1 ? number : Value::List(slot.count, number));
      if (!number_from(slot.value, sizes_.scope)) guessed_scalars_.push_back(slot.name);
    }
    return add(slot.name, ScalarArgument{element_named(slot.element), std::move(value)});
  }

  std::string add_pointee(const std::string& name, const Slot& slot) {
    std::string count = sizes_.elements;
    if (slot.count > 1) count += fmt::format(" * {}", slot.count);
    // A single size that is the source's own needs all its elements.
    const bool is_guessed = !sizes_.guessed.empty() || sizes_.sizes.size() > 1;
    if (is_guessed && slot.count > 1 &&
        Expression(count).number(sizes_.scope) > kMostElementsOfStructs) {
      count = fmt::format("min({}, {})", count, kMostElementsOfStructs / slot.count * slot.count);
      capped_buffers_.push_back(name);
    }
    const std::optional<Value> constant = number_from(count, {});
    return add_buffer(name, slot,
                      {.type = element_named(slot.element),
                       .count = constant ? Expression::constant(*constant) : Expression(count),
                       .role = slot.is_read_only ? Role::input : Role::inout});
  }

  /// Random bytes would make wild pointers, NaNs and values that no enum has.
  std::string add_buffer(const std::string& name, const Slot& slot, BufferArgument buffer) {
    if (!slot.is_arithmetic) {
      buffer.fills = {{.low = Expression::constant(0)}};
      zeroed_buffers_.push_back(name);
    }
    return add(name, std::move(buffer));
  }

  std::string add_table(const Slot& slot) {
    PointerTableArgument table;
    for (int entry = 0; entry < kTableEntries; ++entry)
      table.buffers.push_back(add_pointee(fmt::format("{}_{}", slot.name, entry), slot));
    draft_.notes.push_back(fmt::format("The length of the table {} is guessed", slot.name));
    return add(slot.name, std::move(table));
  }

  /// A handle has no type, so the kernel's first fetch tells the shape and the texel.
  std::string add_texture(const Slot& slot) {
    static const std::regex kFetch(
        R"(tex(\w+)<(?:HIP_vector_type<)?(u(?:nsigned )?)?(char|short|int|float)(?:, )?([124])?)");
    static const std::map<std::string, std::string> kTexels{
        {"char", "int8"}, {"short", "int16"}, {"int", "int32"}, {"float", "float32"}};
    std::smatch fetch;
    const bool fetches = std::regex_search(facts_.body.text, fetch, kFetch);
    const std::string texel =
        fetches ? (fetch[2].matched ? "u" : "") + kTexels.at(fetch[3]) : "float32";
    TextureArgument texture{.channels = fetches && fetch[4].matched ? std::stoi(fetch[4]) : 1};
    if (fetches && fetch[1] == "2D") texture.width = texture.height = Expression(kTextureSide);
    texture.buffer = add(slot.name + "_data",
                         BufferArgument{.type = element_named(texel),
                                        .count = kTextureSide * kTextureSide * texture.channels});
    has_texture_ = true;
    draft_.notes.push_back(fmt::format("The extent of the texture {} is guessed", slot.name));
    return add(slot.name, std::move(texture));
  }

  const KernelFacts& facts_;
  const DraftSizes& sizes_;
  Draft& draft_;
  std::set<std::string> taken_;
  bool has_texture_ = false;
  std::vector<std::string> guessed_scalars_;
  std::vector<std::string> zeroed_buffers_;
  std::vector<std::string> capped_buffers_;
  std::vector<std::string> null_pointers_;
};

}  // namespace

void draft_arguments(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft) {
  ArgumentDrafter(facts, sizes, draft).run();
}

}  // namespace hiptune
