#include "launcher/call_signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "database/size_class.hpp"
#include "problem/instance.hpp"
#include "problem/vocabulary.hpp"

namespace hiptune {
namespace {

using Slot = CallSignature::Slot;
using Given = LaunchArgument::Kind;

constexpr std::array kFactsOfPrecision{"precision", "real_bytes", "sum_bytes", "is_complex"};

std::int64_t class_of_number(std::complex<double> value, bool is_integer_type) {
  const bool is_special =
      is_integer_type ? std::abs(value.real()) <= kLargestFlag : value == 0.0 || value == 1.0;
  return is_special ? static_cast<std::int64_t>(value.real()) : kOrdinaryValue;
}

bool is_whole(const LaunchArgument& given) {
  return given.kind == Given::integer || given.kind == Given::unsigned_integer;
}

Value value_of(const LaunchArgument& given, ElementType type) {
  if (is_complex(type)) return Value::List{given.number.real(), given.number.imag()};
  return is_whole(given) ? Value(given.integer) : Value(given.number.real());
}

bool is_size(const ValidatedProblem& problem, const std::string& name) {
  return std::ranges::count(problem.sizes, name, &Assignment::value_type::first) > 0;
}

/// Returns nothing for an argument that follows from the sizes, the parameters or other arguments.
std::optional<Slot> slot_for(const Argument& argument, const ValidatedProblem& problem,
                             const Precision& precision) {
  Slot slot{.name = argument.name, .type = element_type_of(argument, precision.type)};
  if (const auto* buffer = argument.as<BufferArgument>()) {
    if (buffer->role == Role::workspace) return std::nullopt;
    if (problem.varies(*buffer)) {
      throw InputError(fmt::format(
          "{}: its size or type depends on a parameter, so no application could pass it",
          argument.where));
    }
    slot.kind = Slot::Kind::buffer;
    slot.is_written = is_result(buffer->role);
    slot.array = buffer->array;
    if (slot.array && slot.array->is_strided && slot.array->rank > kMostViewAxes)
      throw InputError(
          fmt::format("{}: a strided array has at most {} axes", argument.name, kMostViewAxes));
    return slot;
  }
  if (argument.as<TextureArgument>() != nullptr)
    throw InputError(fmt::format("{}: a launcher cannot make textures", argument.where));
  const auto* scalar = argument.as<ScalarArgument>();
  if (scalar == nullptr) return std::nullopt;
  slot.size = trimmed(scalar->value.text());
  if (is_size(problem, slot.size)) return slot;
  // A scalar that follows from the device is the launcher's to give.
  Scope facts = built_in_names({}, precision);
  std::erase_if(facts, [](const auto& fact) {
    return std::ranges::count(kFactsOfPrecision, fact.first) == 0;
  });
  const auto is_fact = [&](const std::string& name) { return facts.contains(name); };
  if (!std::ranges::all_of(scalar->value.names(), is_fact) ||
      (scalar->value.evaluate(facts).is_list() && !is_complex(slot.type)))
    return std::nullopt;
  slot.kind = Slot::Kind::scalar;
  slot.is_free = is_integer(slot.type);
  return slot;
}

}  // namespace

std::int64_t class_of(const Value& scalar, bool is_integer_type) {
  const Value::List parts = scalar.is_list() ? scalar.list() : Value::List{scalar, 0};
  if (parts.size() != 2 || !std::ranges::all_of(parts, &Value::is_number)) return kOrdinaryValue;
  return class_of_number({parts[0].number(), parts[1].number()}, is_integer_type);
}

std::set<std::string> names_read_by(const ValidatedProblem& problem) {
  std::set<std::string> names;
  const auto read = [&](const std::optional<Expression>& expression) {
    if (expression) names.insert(expression->names().begin(), expression->names().end());
  };
  for (const ParameterRule& rule : problem.parameters) read(rule.values);
  for (const CompilerOptionRule& option : problem.compiler_options) read(option.when);
  std::ranges::for_each(problem.constraints, read);
  for (const LaunchRule& launch : problem.launches) {
    for (const auto* list : {&launch.block, &launch.grid, &launch.cluster})
      std::ranges::for_each(*list, read);
    for (const auto& one : {std::optional(launch.shared_bytes), launch.when, launch.repeat})
      read(one);
  }
  for (const Argument& argument : problem.arguments) {
    if (const auto* scalar = argument.as<ScalarArgument>();
        scalar && trimmed(scalar->value.text()) != argument.name)
      read(scalar->value);
    if (const auto* buffer = argument.as<BufferArgument>(); buffer && !buffer->array)
      read(buffer->count);
    if (const auto* map = argument.as<TensorMapArgument>()) {
      for (const auto* list : {&map->shape, &map->strides, &map->box})
        std::ranges::for_each(*list, read);
      read(map->swizzle_bytes);
    }
  }
  return names;
}

CallSignature::CallSignature(const ValidatedProblem& problem, const LauncherOptions& options,
                             const std::vector<Expression>& key)
    : problem_name_(problem.name), has_arrays_(problem.has_arrays()), names_(options.signature) {
  const Precision precision = choose_precision(problem, options.tuning.precision);
  std::vector<Slot> offered;
  for (const Argument& argument : problem.arguments) {
    if (auto slot = slot_for(argument, problem, precision)) offered.push_back(std::move(*slot));
  }
  if (names_.empty()) std::ranges::transform(offered, std::back_inserter(names_), &Slot::name);
  for (const auto& [name, size] : problem.sizes)
    offered.push_back({.name = name, .size = name, .is_argument = false});
  std::vector<std::string> known;
  for (const Slot& slot : offered) {
    known.push_back(slot.name);
    if (slot.kind == Slot::Kind::buffer && std::ranges::count(names_, slot.name) == 0)
      throw option_error("LauncherOptions::signature", "it lacks the buffer {}", slot.name);
  }
  for (const std::string& name : names_) {
    const auto slot = std::ranges::find(offered, name, &Slot::name);
    if (slot == offered.end()) {
      throw option_error("LauncherOptions::signature", "{}",
                         unknown_name("size, free scalar or buffer", name, known));
    }
    if (std::ranges::count(names_, name) > 1)
      throw option_error("LauncherOptions::signature", "it has {} twice", name);
    slots_.push_back(*slot);
  }
  std::set<std::string> read = names_read_by(problem);
  for (const Expression& part : key) read.insert(part.names().begin(), part.names().end());
  read.insert(problem.choices.begin(), problem.choices.end());
  const bool reads_unseen = !has_arrays_ || problem.host.prepare || problem.host.derive;
  for (Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::size) slot.is_free = !reads_unseen && !read.contains(slot.size);
    const auto own = options.alignments.find(slot.name);
    slot.alignment = std::max(own != options.alignments.end() ? own->second : options.alignment,
                              bytes_of(component_of(slot.type)));
  }
}

std::optional<std::size_t> CallSignature::place_of(const std::string& argument) const {
  const auto slot = std::ranges::find(slots_, argument, &Slot::name);
  if (slot == slots_.end() || !slot->is_argument) return std::nullopt;
  return slot - slots_.begin();
}

void CallSignature::refuse(std::size_t place, std::string_view cause) const {
  throw InputError(
      fmt::format("{}({}): {} {}", problem_name_, fmt::join(names_, ", "), names_[place], cause));
}

void CallSignature::check_buffer(std::size_t place, const LaunchArgument& given,
                                 CallShape& shape) const {
  const Slot& slot = slots_[place];
  if (given.kind != Given::pointer) refuse(place, "is a buffer, but got a number");
  if (slot.array) {
    if (std::ssize(given.shape) != slot.array->rank)
      refuse(place, fmt::format("has {} axes, but got {}", slot.array->rank, given.shape.size()));
    if (slot.array->is_strided && given.strides == nullptr) refuse(place, "needs its strides");
    for (const std::int64_t extent : given.shape) shape.push_back(extent);
    if (slot.array->is_strided)
      shape.insert(shape.end(), given.strides, given.strides + given.shape.size());
  } else {
    shape.push_back(given.bytes.value_or(-1));
  }
  if (given.pointer == nullptr && std::ranges::count(given.shape, 0) == 0)
    refuse(place, "is a null pointer");
  if (slot.is_written && given.is_const) refuse(place, "is written, but points to const");
  if (given.element_type ? *given.element_type != slot.type
                         : given.element_bytes != 0 &&
                               given.element_bytes % bytes_of(component_of(slot.type)) != 0) {
    refuse(place, fmt::format("holds {}, but points to {}", name_of(slot.type),
                              given.element_type
                                  ? std::string(name_of(*given.element_type))
                                  : fmt::format("a type of {} bytes", given.element_bytes)));
  }
  if (reinterpret_cast<std::uintptr_t>(given.pointer) % slot.alignment != 0)
    refuse(place, fmt::format("is not aligned to {} bytes; see {}", slot.alignment,
                              option_name("LauncherOptions::alignment")));
}

void CallSignature::check_range(std::size_t place, const LaunchArgument& given) const {
  const ElementType type = slots_[place].type;
  if (!is_integer(type)) return;
  const bool is_huge = given.kind == Given::unsigned_integer && given.integer < 0;
  if (!holds_integer(
          type, is_huge ? __int128_t{static_cast<std::uint64_t>(given.integer)} : given.integer))
    refuse(place, fmt::format("is {}, which does not fit its type {}",
                              is_huge ? std::to_string(static_cast<std::uint64_t>(given.integer))
                                      : std::to_string(given.integer),
                              name_of(type)));
}

void CallSignature::check_and_extend(CallArguments arguments, CallShape& shape) const {
  if (arguments.size() != slots_.size()) {
    throw InputError(fmt::format("{}({}): it takes {} arguments after the stream, but got {}",
                                 problem_name_, fmt::join(names_, ", "), slots_.size(),
                                 arguments.size()));
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    const LaunchArgument& given = arguments[i];
    if (slot.kind == Slot::Kind::buffer) {
      check_buffer(i, given, shape);
    } else if (slot.kind == Slot::Kind::size) {
      if (!is_whole(given) || (given.integer < 1 && !has_arrays_))
        refuse(i, has_arrays_ ? "takes an integer" : "is a size, so a positive integer");
      check_range(i, given);
      if (!slot.is_free) shape.push_back(given.integer);
    } else if (given.kind == Given::pointer || (is_integer(slot.type) && !is_whole(given)) ||
               (given.kind == Given::complex && !is_complex(slot.type))) {
      refuse(i, fmt::format("is a scalar of type {}, but got something else", name_of(slot.type)));
    } else {
      check_range(i, given);
      shape.push_back(class_of_number(given.number, is_integer(slot.type)));
    }
  }
}

Options CallSignature::options_for(CallArguments arguments, Options options) const {
  Scope sizes;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    if (slot.kind == Slot::Kind::scalar)
      options.scalars.emplace_back(slot.name, value_of(arguments[i], slot.type));
    for (int axis = 0; slot.array && axis < slot.array->rank; ++axis) {
      options.sizes.emplace_back(extent_name(slot.name, axis), arguments[i].shape[axis]);
      if (slot.array->is_strided)
        options.sizes.emplace_back(stride_name(slot.name, axis), arguments[i].strides[axis]);
    }
    if (slot.kind != Slot::Kind::size) continue;
    const Value size = arguments[i].integer;
    if (sizes.emplace(slot.size, size).first->second != size)
      refuse(i, fmt::format("must equal the earlier argument that gives the size {}", slot.size));
    options.sizes.emplace_back(slot.size, size);
  }
  return options;
}

void CallSignature::encode(std::size_t place, const LaunchArgument& scalar, char* to) const {
  const ElementType type = slots_[place].type;
  if (type == ElementType::float32) {
    const auto value = static_cast<float>(scalar.number.real());
    std::memcpy(to, &value, sizeof(value));
  } else if (is_integer(type)) {
    std::memcpy(to, &scalar.integer, bytes_of(type));
  } else {
    try {
      encode_scalar(type, value_of(scalar, type)).copy(to, bytes_of(type));
    } catch (const InputError& error) {
      refuse(place, fmt::format("does not fit: {}", error.what()));
    }
  }
}

}  // namespace hiptune
