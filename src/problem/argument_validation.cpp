#include "problem/argument_validation.hpp"

#include <algorithm>
#include <span>

#include "model/workload.hpp"

namespace hiptune {
namespace {

/// The name goes into the code, so nothing else may stand in it.
bool is_member_name(std::string_view name) {
  return std::ranges::all_of(split(name, '.'), [](std::string_view part) {
    const std::size_t bracket = std::min(part.find('['), part.size());
    return is_identifier(part.substr(0, bracket)) &&
           part.find_first_not_of("[]0123456789", bracket) == part.npos;
  });
}

/// Visits one argument.
struct ArgumentValidator {
  void operator()(ScalarArgument& scalar) const {
    require_precisions(scalar.type);
    words.resolve_varying(scalar.value, where + ".value");
  }

  void operator()(const PreparedArgument& prepared) const {
    require_precisions(prepared.type);
    if (!problem.host.prepare)
      fail_at(where, "give either a 'value' (a scalar) or a 'count' (a buffer)");
  }

  void operator()(BufferArgument& buffer) const {
    if (buffer.type_parameter.empty()) {
      require_precisions(buffer.type);
    } else if (std::ranges::count(problem.parameters, buffer.type_parameter,
                                  &ParameterRule::name) == 0) {
      fail_at(where + ".type",
              fmt::format("there is no parameter {}", one_line(buffer.type_parameter)));
    }
    words.resolve_varying(buffer.count, where + ".count");
    if (buffer.role != Role::workspace && problem.varies(buffer)) {
      require_may_vary(buffer);
    } else if (buffer.role != Role::workspace) {
      words.resolve_fixed(buffer.count, where + ".count");
    }
    for (auto* rule :
         {&buffer.tolerance.relative, &buffer.tolerance.absolute, &buffer.tolerance.terms}) {
      if (*rule) words.resolve_fixed(**rule, where + ".tolerance");
    }
    if ((!buffer.fills.empty() || buffer.content) && buffer.role != Role::input &&
        buffer.role != Role::inout)
      fail_at(where + ".fill", "only an input or an inout is filled");
    resolve(buffer.content, where + ".fill");
    resolve_fills(buffer);
    if (buffer.expected && !is_result(buffer.role))
      fail_at(where + ".expected", "only an output or an inout has a result to expect");
    if (!buffer.is_compared && (!is_result(buffer.role) || buffer.expected))
      fail_at(where + ".compare", "this is for an output or an inout that has no 'expected'");
    if (buffer.any_order && !is_result(buffer.role))
      fail_at(where + ".order", "only an output or an inout is compared");
    resolve(buffer.expected, where + ".expected");
    if (!buffer.symbol.empty()) require_symbol(buffer);
    if (!buffer.pointers) return;
    if (!buffer.content) fail_at(where + ".pointers", "the buffer needs a 'fill' from a file");
    buffer.pointers->file.path = problem.origin.file.parent_path() / buffer.pointers->file.path;
    for (const std::string& target : buffer.pointers->targets)
      require_argument(problem, target, "buffer", where + ".pointers");
  }

  void operator()(TensorMapArgument& map) const {
    constexpr std::size_t kMostDimensions = 5;
    require_earlier_buffer(map.buffer);
    for (auto* list : {&map.shape, &map.strides, &map.box}) {
      for (Expression& item : *list) words.resolve_varying(item, where);
    }
    words.resolve_varying(map.swizzle_bytes, where + ".swizzle");
    const std::size_t rank = map.shape.size();
    if (rank == 0 || rank > kMostDimensions || map.box.size() != rank ||
        (!map.strides.empty() && map.strides.size() != rank - 1))
      fail_at(where, "'shape' and 'box' have 1 to 5 dimensions alike, and 'strides' one fewer");
  }

  void operator()(const NullArgument& /*null*/) const {}

  void operator()(const PointerArgument& pointer) const { require_earlier_buffer(pointer.buffer); }

  void operator()(const PointerTableArgument& table) const {
    if (table.buffers.empty()) fail_at(where + ".of", "give at least one buffer");
    for (const std::string& name : table.buffers) {
      const Argument& entry = find_earlier(name, where + ".of");
      if (!role_of(entry) && entry.as<NullArgument>() == nullptr)
        fail_at(where + ".of", fmt::format("{} is neither a buffer nor null", name));
    }
  }

  void operator()(TextureArgument& texture) const {
    require_earlier_buffer(texture.buffer);
    if (texture.channels != 1 && texture.channels != 2 && texture.channels != 4)
      fail_at(where + ".channels", "a texel has 1, 2 or 4 channels");
    if (texture.height && !texture.width)
      fail_at(where, "a texture with a 'height' needs a 'width'");
    if (texture.width) words.resolve_varying(*texture.width, where + ".width");
    if (texture.height) words.resolve_varying(*texture.height, where + ".height");
  }

  void operator()(const StructArgument& structure) const {
    for (std::size_t i = 0; i < structure.fields.size(); ++i) {
      const StructField& field = structure.fields[i];
      const std::string place = fmt::format("{}.fields[{}]", where, i);
      if (!is_member_name(field.member))
        fail_at(place + ".member",
                "give a member as C++ names it, such as rows, shape.x or strides[1]");
      if (find_earlier(field.argument, place + ".argument").as<StructArgument>() != nullptr)
        fail_at(place + ".argument", "list the members of an inner struct here, as in inner.rows");
      if (field.offset &&
          (field.offset < 0 || field.offset > static_cast<std::int64_t>(kLargestStruct)))
        fail_at(place + ".offset", fmt::format("an offset is from 0 to {}", kLargestStruct));
    }
  }

  const Argument& find_earlier(const std::string& name, const std::string& place) const {
    const auto found = std::ranges::find(earlier, name, &Argument::name);
    if (found == earlier.end())
      fail_at(place, fmt::format("no argument '{}' stands earlier in the list", one_line(name)));
    return *found;
  }

  void require_earlier_buffer(const std::string& name) const {
    const auto buffer = std::ranges::find(earlier, name, &Argument::name);
    if (buffer == earlier.end() || buffer->as<BufferArgument>() == nullptr)
      fail_at(where + ".of", "give the name of a buffer that stands earlier in the list");
  }

  void require_may_vary(BufferArgument& buffer) const {
    if (buffer.role == Role::input && !problem.host.reference) return;
    const char* const reason = is_result(buffer.role)
                                   ? "all configurations' results are compared with one reference; "
                                     "a buffer of partial results is a 'workspace'"
                                   : "a reference on the host sees the inputs only once";
    if (!buffer.type_parameter.empty())
      fail_at(where + ".type", fmt::format("this cannot depend on a parameter, since {}", reason));
    try {
      words.resolve_fixed(buffer.count, where + ".count");
    } catch (const ExpressionError& error) {
      throw ExpressionError(fmt::format("{}, since {}", error.what(), reason), error.names());
    }
  }

  void require_precisions(const ArgumentType& type) const {
    if (type == kReal && problem.precisions.empty())
      fail_at(where + ".type", "the type 'real' needs a list of 'precisions'");
  }

  void require_symbol(const BufferArgument& buffer) const {
    const std::string& symbol = buffer.symbol;
    if (buffer.role != Role::input && (buffer.role != Role::inout || !buffer.expected))
      fail_at(where + ".symbol",
              "only an input is copied to a variable, or an inout that has 'expected'");
    if (!is_identifier(symbol.substr(symbol.rfind(':') + 1)) || symbol != one_line(symbol))
      fail_at(where + ".symbol", "this is not a variable's name");
  }

  void resolve(std::optional<Content>& content, const std::string& place) const {
    if (!content) return;
    if (auto* element = std::get_if<Expression>(&*content)) words.resolve_element(*element, place);
    if (auto* file = std::get_if<DataFile>(&*content))
      file->path = problem.origin.file.parent_path() / file->path;
  }

  /// The device fills ranges. A value that differs per element, or is complex, is made on the host.
  void resolve_fills(BufferArgument& buffer) const {
    const std::string place = where + ".fill";
    for (FillRule& fill : buffer.fills) {
      if (fill.step) words.resolve_fixed(*fill.step, place);
      if (fill.high) {
        words.resolve_fixed(fill.low, place);
        words.resolve_fixed(*fill.high, place);
        continue;
      }
      words.resolve_element(fill.low, place);
      if (!fill.low.as_value().is_list() && std::ranges::count(fill.low.names(), kIndexName) == 0)
        continue;
      if (buffer.fills.size() > 1 || fill.step)
        fail_at(place,
                "a list or an expression of the index fills the whole buffer, so it stands alone "
                "and has no 'step'");
      buffer.content = fill.low;
    }
    if (buffer.content) buffer.fills.clear();
  }

  const ValidatedProblem& problem;
  const Vocabulary& words;
  std::span<const Argument> earlier;
  const std::string& where;
};

}  // namespace

void require_argument(const ProblemDefinition& problem, const std::string& name,
                      std::string_view kind, std::string_view where) {
  std::vector<std::string> known;
  known.reserve(problem.arguments.size());
  for (const Argument& argument : problem.arguments) known.push_back(argument.name);
  if (std::ranges::count(known, name) == 0) fail_at(where, unknown_name(kind, name, known));
}

void validate_arguments(ValidatedProblem& problem, const Vocabulary& words) {
  const std::string list = problem.origin.file.string() + ": arguments";
  for (std::size_t i = 0; i < problem.arguments.size(); ++i) {
    Argument& argument = problem.arguments[i];
    const std::span<const Argument> earlier(problem.arguments.data(), i);
    if (argument.where.empty()) argument.where = fmt::format("{}[{}]", list, i);
    require_identifier(argument.name, argument.where);
    if (std::ranges::count(earlier, argument.name, &Argument::name) > 0)
      fail_at(argument.where, "another argument has this name");
    std::visit(ArgumentValidator{problem, words, earlier, argument.where}, argument.kind);
  }
  for (const auto& [name, data] : problem.host.contents) {
    require_argument(problem, name, "buffer", list);
    Argument& argument = *std::ranges::find(problem.arguments, name, &Argument::name);
    auto* const buffer = std::get_if<BufferArgument>(&argument.kind);
    if (buffer == nullptr) fail_at(argument.where, "only a buffer with a count is given a content");
    buffer->content = data;
  }
}

}  // namespace hiptune
