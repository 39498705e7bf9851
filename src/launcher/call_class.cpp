#include "launcher/call_class.hpp"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>

#include "database/families.hpp"
#include "expression/definitions.hpp"
#include "launcher/array_lengths.hpp"
#include "launcher/call_signature.hpp"
#include "problem/definition_hash.hpp"
#include "problem/vocabulary.hpp"

namespace hiptune {
namespace {

std::string device_text(const Target& device) {
  return fmt::format("{}|{}|{}|{}", device.name, plain_architecture(device.architecture),
                     device.wave_size, device.compute_units);
}

const Argument* argument_named(const ValidatedProblem& problem, std::string_view name) {
  const auto found = std::ranges::find(problem.arguments, name, &Argument::name);
  return found == problem.arguments.end() ? nullptr : &*found;
}

}  // namespace

std::string CallClass::bucket() const {
  std::string text = device + kind;
  for (const auto* list : {&numbers, &lengths}) {
    for (const std::int64_t number : *list)
      text += is_any_size ? "" : fmt::format(" {}", magnitude_class(number));
  }
  return text;
}

std::string CallClass::identity() const {
  return fmt::format("{}{} {}", device, kind, fmt::join(numbers, " "));
}

std::vector<SizeRange> CallClass::exact_ranges() const {
  std::vector<SizeRange> ranges;
  std::ranges::transform(numbers, std::back_inserter(ranges), SizeRange::only);
  return ranges;
}

std::vector<Expression> key_of(const ValidatedProblem& problem, const LauncherOptions& options) {
  std::vector<Expression> key;
  const std::string where = problem.name + ": " + option_name("LauncherOptions::key");
  Definitions definitions;
  for (const auto& [name, meaning] : problem.definitions)
    definitions.add(name, definitions.expand(meaning));
  for (const std::string& text : options.key.value_or(std::vector<std::string>())) {
    const Argument* const argument = argument_named(problem, trimmed(text));
    const auto* const buffer = argument != nullptr ? argument->as<BufferArgument>() : nullptr;
    // A null pointer has no shape, and calls with one have a problem of their own.
    if (argument != nullptr && argument->as<NullArgument>() != nullptr) continue;
    if (buffer != nullptr && buffer->array) {
      for (int axis = 0; axis < buffer->array->rank; ++axis)
        key.emplace_back(extent_name(argument->name, axis));
      continue;
    }
    const Expression& part = key.emplace_back(definitions.expand(Expression(text, where)));
    for (const std::string& name : part.names()) {
      if (std::ranges::count(problem.sizes, name, &Assignment::value_type::first) > 0) continue;
      part.fail(fmt::format("a key reads {}, and not {}",
                            problem.has_arrays()
                                ? "the integer arguments, and x.size or x.shape[0] of an array x"
                                : "the sizes",
                            name));
    }
  }
  if (options.key) return key;
  for (const auto& [name, size] : problem.sizes) key.emplace_back(name);
  return key;
}

CallClassifier::CallClassifier(const ValidatedProblem& problem, const Precision& precision,
                               std::vector<Expression> key)
    : problem_(problem), precision_(precision), key_(std::move(key)), limits_(limits_in(problem)) {
  std::set<std::string> drivers = names_read_by(problem);
  for (const Argument& argument : problem.arguments) {
    const auto* const buffer = argument.as<BufferArgument>();
    if (argument.as<ScalarArgument>() != nullptr &&
        is_integer(element_type_of(argument, precision.type))) {
      integer_scalars_.push_back(argument.name);
      drivers.insert(argument.name);
    }
    if (buffer == nullptr || problem.varies(*buffer) || problem.any_size || problem.host.derive)
      continue;
    if (buffer->array) add_array(argument.name, *buffer->array);
    counts_.push_back(buffer->count);
  }
  for (std::size_t place = 0; place < problem.sizes.size(); ++place) {
    const std::string& name = problem.sizes[place].first;
    if (drivers.contains(name)) drivers_.push_back(place);
    if (!problem.has_arrays() && is_choice(name, problem.choices, problem.sizes))
      choices_.push_back(place);
    if (problem.has_arrays() && std::ranges::count(problem.choices, name) > 0)
      variants_.push_back(place);
  }
}

void CallClassifier::add_array(const std::string& name, const ArrayRule& rule) {
  Array& array = arrays_.emplace_back(Array{.buffer = counts_.size()});
  for (int axis = 0; axis < rule.rank; ++axis) {
    array.extents.push_back(place_of(extent_name(name, axis), true));
    if (axis > 0) inner_.push_back(array.extents.back());
    if (!rule.is_strided) continue;
    array.strides.push_back(place_of(stride_name(name, axis), true));
    inner_.push_back(array.strides.back());
  }
}

std::size_t CallClassifier::place_of(const std::string& name, bool is_size) const {
  const Assignment& sizes = problem_.sizes;
  return is_size ? std::ranges::find(sizes, name, &Assignment::value_type::first) - sizes.begin()
                 : sizes.size() +
                       (std::ranges::find(integer_scalars_, name) - integer_scalars_.begin());
}

std::string CallClassifier::classes_of(const Assignment& scalars, bool only_reals) const {
  std::string text;
  for (const auto& [name, value] : plain_scalars(scalars)) {
    const Argument* const argument = argument_named(problem_, name);
    if (argument == nullptr) continue;
    const ElementType type = element_type_of(*argument, precision_.type);
    if (is_integer(type) && only_reals) continue;
    // No call passes a vector, so its value is the problem's, and an edit to it counts.
    const bool is_vector = value.is_list() && !is_complex(type);
    text += fmt::format(
        " {}={}", name,
        is_vector ? value.display() : std::to_string(class_of(value, is_integer(type))));
  }
  return text;
}

std::optional<CallClass> CallClassifier::classify(const Record& record) const {
  if (names_in(record.sizes) != names_in(problem_.sizes)) return std::nullopt;
  const Scope scope = extended(built_in_names(record.device, precision_), record.sizes);
  const Scope scalars = extended({}, record.scalars);
  const Evidence& evidence = record.evidence;
  CallClass call{.device = device_text(record.device),
                 .kind = classes_of(record.scalars, false),
                 .is_any_size = problem_.any_size && evidence.has_plain_buffers()};
  for (const auto& [name, size] : problem_.sizes) call.numbers.push_back(scope.at(name).integer());
  for (const std::string& name : integer_scalars_) {
    const auto value = scalars.find(name);
    call.numbers.push_back(
        value != scalars.end() && value->second.is_integer() ? value->second.integer() : 0);
  }
  for (const std::size_t place : choices_) call.kind += fmt::format(" {}", call.numbers[place]);
  call.key = call.kind + (evidence.overlaps.empty() ? " apart:" : " overlapping:");
  call.kind += fmt::format("|{}|{}|", evidence.overlaps, evidence.alignment);
  for (const std::size_t place : variants_) call.kind += fmt::format("{} ", call.numbers[place]);
  for (const Array& array : arrays_) {
    for (std::size_t axis = 1; axis < array.strides.size(); ++axis) {
      const std::int64_t dense =
          call.numbers[array.strides[axis]] * call.numbers[array.extents[axis]];
      call.kind += call.numbers[array.strides[axis - 1]] == dense ? 'd' : 's';
    }
  }
  for (const Expression& part : key_) call.key += ' ' + part.evaluate(scope).display();
  for (const Expression& count : counts_) call.lengths.push_back(count.integer(scope, 0));
  return call;
}

/// Keys of version 0.2 held only positive values, and one more size for the description.
std::string CallClassifier::older_key(const Record& record) const {
  Value::List values;
  if (record.evidence.is_of_older_kind()) {
    for (const auto& [name, size] : record.sizes) {
      if (std::ranges::count(record.choices, name) == 0) values.push_back(size);
    }
  } else {
    for (const Expression& part : key_) values.push_back(part.evaluate(extended({}, record.sizes)));
    std::erase_if(values,
                  [](const Value& value) { return value.is_number() && value.number() <= 0; });
  }
  return device_text(record.device) + classes_of(record.scalars, true) + Value(values).display();
}

std::vector<SizeRange> CallClassifier::ranges_of(const CallClass& passed,
                                                 const Assignment& parameters) const {
  const SizeClasses classes(parameters, limits_);
  std::vector<SizeRange> ranges;
  ranges.reserve(passed.numbers.size());
  for (const std::int64_t number : passed.numbers)
    ranges.push_back(passed.is_any_size ? SizeRange{} : classes.covered_by(number));
  return ranges;
}

bool CallClassifier::covers(const CallClass& passed, std::span<const SizeRange> ranges,
                            const CallClass& call) const {
  if (!std::ranges::equal(ranges, call.numbers, &SizeRange::holds) ||
      !std::ranges::equal(passed.lengths, call.lengths, {}, magnitude_class, magnitude_class))
    return false;
  // A kernel may take a row's length or stride from any number that was equal to it.
  for (const std::size_t inner : inner_) {
    for (std::size_t i = 0; i < call.numbers.size(); ++i) {
      if (passed.numbers[i] == passed.numbers[inner] && call.numbers[i] != call.numbers[inner])
        return false;
    }
  }
  return keeps_lengths(passed, call);
}

bool CallClassifier::has_same_choices(const CallClass& a, const CallClass& b) const {
  return std::ranges::all_of(
      choices_, [&](std::size_t place) { return a.numbers[place] == b.numbers[place]; });
}

bool CallClassifier::keeps_lengths(const CallClass& passed, const CallClass& call) const {
  boost::container::small_vector<Change, 16> sizes;
  for (const std::size_t place : drivers_) {
    if (passed.numbers[place] > kLargestFlag && call.numbers[place] > 0)
      sizes.push_back({passed.numbers[place], call.numbers[place]});
  }
  return std::ranges::all_of(arrays_, [&](const Array& array) {
    return keeps_length({passed.lengths[array.buffer], call.lengths[array.buffer]},
                        {sizes.data(), sizes.size()});
  });
}

}  // namespace hiptune
