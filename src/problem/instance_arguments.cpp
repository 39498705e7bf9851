// The part of Instance that gives a launch its arguments.
#include <algorithm>

#include "problem/instance.hpp"
#include "problem/tensor_map.hpp"

namespace hiptune {
namespace {

TextureSpec texture_of(const TextureArgument& rule, const BufferSpec& buffer, const Scope& scope,
                       const std::string& where) {
  const std::uint64_t texels = buffer.count / rule.channels;
  if (!is_integer(buffer.type)
          ? buffer.type != ElementType::float16 && buffer.type != ElementType::float32
          : bytes_of(buffer.type) > 4)
    throw InputError(
        fmt::format("{}: a texture holds float16, float32 or integers of up to 32 bits, not {}",
                    where, name_of(buffer.type)));
  const TextureSpec texture{
      .width = rule.width ? rule.width->integer(scope, 1) : texels,
      .height = static_cast<std::uint64_t>(rule.height ? rule.height->integer(scope, 1) : 0),
      .channels = rule.channels};
  if (rule.width && texture.width > texels / std::max<std::uint64_t>(texture.height, 1))
    rule.width->fail(
        fmt::format("the texture reaches past the {} elements of {}", buffer.count, buffer.name));
  return texture;
}

}  // namespace

ArgumentSpec Instance::structure(const Argument& argument, const Scope& scope) const {
  ArgumentSpec spec{.kind = ArgumentSpec::Kind::structure, .name = argument.name};
  std::uint64_t end = 0;
  for (const StructField& field : argument.as<StructArgument>()->fields) {
    ArgumentSpec part = this->argument(field.argument, scope);
    const Argument& held = problem_.argument(field.argument);
    std::uint64_t alignment = part.kind == ArgumentSpec::Kind::tensor_map ? 64 : sizeof(void*);
    if (held.as<ScalarArgument>() != nullptr)
      alignment = bytes_of(component_of(type_of(held, scope)));
    part.offset = field.offset.value_or((end + alignment - 1) / alignment * alignment);
    end = part.offset + size_of(part);
    const auto overlaps = [&](const ArgumentSpec& other) {
      return other.offset < end && part.offset < other.offset + size_of(other);
    };
    if (end > kLargestStruct || std::ranges::any_of(spec.parts, overlaps)) {
      throw InputError(fmt::format(
          "{}: the member {} {}", argument.where, field.member,
          end > kLargestStruct ? fmt::format("ends past the limit of {} bytes", kLargestStruct)
                               : "overlaps an earlier one"));
    }
    spec.parts.push_back(std::move(part));
  }
  return spec;
}

ArgumentSpec Instance::argument(const std::string& name, const Scope& scope) const {
  using Kind = ArgumentSpec::Kind;
  const Argument& argument = problem_.argument(name);
  if (const auto* scalar = argument.as<ScalarArgument>()) {
    const Value value = scalar->value.evaluate(scope);
    ElementType type = type_of(argument, scope);
    // A Value has a sign, so it holds only the bits of a call's largest unsigned integers.
    if (type == ElementType::uint64 && problem_.call) type = ElementType::int64;
    try {
      return {.name = name, .bytes = encode_argument(type, value)};
    } catch (const InputError& error) {
      scalar->value.fail(error.what());
    }
  }
  if (argument.as<NullArgument>() != nullptr)
    return {.name = name, .bytes = std::string(sizeof(void*), '\0')};
  if (const auto* pointer = argument.as<PointerArgument>())
    return {.kind = Kind::address,
            .name = name,
            .buffer = pointer->buffer,
            .displacement = pointer->offset};
  if (argument.as<StructArgument>() != nullptr) return structure(argument, scope);
  if (const auto* map = argument.as<TensorMapArgument>()) {
    return {.kind = Kind::tensor_map,
            .name = name,
            .buffer = map->buffer,
            .map = tensor_map_of(*map, buffer(problem_.argument(map->buffer), scope), scope)};
  }
  if (const auto* texture = argument.as<TextureArgument>()) {
    return {.kind = Kind::texture,
            .name = name,
            .buffer = texture->buffer,
            .texture = texture_of(*texture, buffer(problem_.argument(texture->buffer), scope),
                                  scope, argument.where)};
  }
  if (const auto* table = argument.as<PointerTableArgument>()) {
    ArgumentSpec spec{.kind = Kind::table, .name = name};
    for (const std::string& entry : table->buffers) {
      ArgumentSpec part = this->argument(entry, scope);
      part.offset = spec.parts.size() * sizeof(void*);
      spec.parts.push_back(std::move(part));
    }
    return spec;
  }
  return {.kind = Kind::address, .name = name, .buffer = name};
}

}  // namespace hiptune
