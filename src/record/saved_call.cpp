#include "record/saved_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "model/element_layout.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune::record {
namespace {

struct ParameterType {
  std::optional<ElementType> element;
  bool is_pointer = false;
  bool is_const = false;
  /// False for a struct or a vector, of which `element` is only a part.
  bool is_number = false;
};

/// Finds the type of a vector's components, or of a struct's members where all have one.
std::optional<ElementType> component_in(const ProgramText& text, const std::string& name) {
  static const std::regex kVector(
      "(float|double|u?int|u?short)[1-4](_[0-9]+a)?|(__half|__nv_bfloat16)2|.*complex < "
      "(float|double) >");
  if (std::smatch parts; std::regex_match(name, parts, kVector))
    return type_spelt(parts.str(1) + parts.str(3) + parts.str(4));
  for (const Mention& use : text.mentions_of(name)) {
    std::size_t open = use.at + 1;
    if (use[-1] == "}") {
      for (open = use.at - 1;
           open > 0 && !(use.all[open] == "{" && closer_of(use.all, open) == use.at - 1);)
        --open;
    } else if (use[1] != "{") {
      continue;
    }
    std::set<std::optional<ElementType>> types;
    for (Mention member{use.all, open}; member.at + 1 < closer_of(use.all, open); ++member.at) {
      if (member[0] == "{" || member[0] == ";") types.insert(type_spelt(member[1]));
    }
    if (types.size() == 1) return *types.begin();
  }
  return std::nullopt;
}

ParameterType type_of(const ProgramText& text, Tokens tokens) {
  std::vector<std::string_view> words;
  std::ranges::copy_if(tokens, std::back_inserter(words), [](std::string_view word) {
    return word != "const" && word != "volatile" && word != "*" &&
           word.find("restrict") == word.npos;
  });
  const std::string name = fmt::format("{}", fmt::join(words, " "));
  ParameterType type{
      .is_pointer = mentions(tokens, "*"),
      .is_const = mentions(Tokens(tokens.begin(), std::ranges::find(tokens, "*")), "const")};
  if (std::ranges::count(tokens, "*") > 1) return type;
  type.element = type_spelt(name);
  type.is_number = type.element && !is_complex(*type.element) && name != "bool" &&
                   (bytes_of(*type.element) > 2 || is_integer(*type.element));
  type.element = type.element ? component_of(*type.element) : component_in(text, name);
  return type;
}

/// Returns nothing for a value that an expression cannot give exactly.
std::optional<ScalarArgument> scalar_of(ElementType type, std::span<const std::uint8_t> bytes) {
  const std::string_view own(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (bytes.size() != bytes_of(type)) return std::nullopt;
  const double number = component_value(type, own);
  if (!std::isfinite(number) || (is_integer(type) && std::abs(number) > 1e15)) return std::nullopt;
  const Value value = is_integer(type) ? Value(static_cast<std::int64_t>(number)) : Value(number);
  return ScalarArgument{type, value.literal()};
}

class CallBuilder {
 public:
  CallBuilder(const SavedLaunch& launch, const ProgramText& text, const SourceFunction& kernel)
      : launch_(launch), regions_(launch.regions.size()) {
    const std::vector<Tokens> declared = parameters_of(kernel);
    // The symbol has the types that templates and aliases stand for.
    const std::string list = KernelName(launch.shape.symbol).parameters;
    const std::vector<std::string_view> words = tokens_of(list);
    const std::vector<Tokens> mangled =
        words.size() > 2 ? split_at_commas(Tokens(words).subspan(1, words.size() - 2))
                         : std::vector<Tokens>();
    const std::size_t count = launch.parameters.size();
    for (std::size_t i = 0; i < count; ++i) {
      const Tokens own = declared.size() == count ? declared[i] : Tokens();
      if (mentions(own, "cudaTextureObject_t") || mentions(own, "hipTextureObject_t") ||
          mentions(own, "cudaSurfaceObject_t"))
        throw Error("it takes a texture or a surface, which is not recorded");
      const std::string_view name = own.empty() ? "" : declared_name(own);
      names_.push_back(unique(is_identifier(name) ? std::string(name) : "argument"));
      types_.push_back(mangled.size() == count ? type_of(text, mangled[i])
                       : own.empty()           ? ParameterType()
                                               : type_of(text, own.first(own.size() - 1)));
    }
  }

  OtherCall build() && {
    for (std::size_t i = 0; i < names_.size(); ++i) name_region(i);
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const std::string& variable = launch_.regions[i].variable;
      if (regions_[i].name.empty())
        regions_[i].name =
            unique(variable.empty() ? "memory" : variable.substr(variable.rfind(':') + 1));
    }
    for (std::size_t i = 0; i < regions_.size(); ++i) add_region(i);
    for (std::size_t i = 0; i < names_.size(); ++i) add_parameter(i);
    const LaunchShape& shape = launch_.shape;
    call_.launches = {{.kernel = KernelName(shape.symbol).instance,
                       .block = {shape.block.begin(), shape.block.end()},
                       .grid = {shape.grid.begin(), shape.grid.end()},
                       .shared_bytes = shape.shared_bytes,
                       .arguments = names_,
                       .cooperative = launch_.cooperative}};
    return std::move(call_);
  }

 private:
  struct Region {
    std::string name;
    std::optional<ElementType> type;
    bool is_const = true;
  };

  /// Without the prefix, a name might hide a built-in one.
  std::string unique(const std::string& name) {
    std::string own = "arg_" + name;
    for (int number = 2; !taken_.insert(own).second; ++number)
      own = fmt::format("arg_{}_{}", name, number);
    return own;
  }

  void name_region(std::size_t parameter) {
    const std::vector<SavedPointer>& pointers = launch_.parameters[parameter].pointers;
    if (!types_[parameter].is_pointer || pointers.empty()) return;
    const auto [at, index, offset] = pointers[0];
    Region& region = regions_[index];
    region.is_const = region.is_const && types_[parameter].is_const;
    if (!region.name.empty()) return;
    const bool is_whole = offset == 0 && types_[parameter].is_number &&
                          launch_.regions[index].bytes % bytes_of(*types_[parameter].element) == 0;
    region.name = is_whole ? names_[parameter] : unique(names_[parameter].substr(4) + "_memory");
    region.type = types_[parameter].element;
  }

  void add_region(std::size_t index) {
    const SavedRegion& saved = launch_.regions[index];
    const auto file = [](const std::string& name) { return DataFile{Path("data") / name}; };
    ElementType type = regions_[index].type.value_or(ElementType::uint32);
    if (saved.bytes % bytes_of(type) != 0) type = ElementType::uint8;
    BufferArgument buffer{.type = type,
                          .count = saved.bytes / bytes_of(type),
                          .content = file(saved.before),
                          .symbol = saved.variable};
    if (saved.before != saved.after) {
      buffer.role = Role::inout;
      buffer.expected = file(saved.after);
    }
    buffer.may_be_output = !regions_[index].is_const && saved.pointers.empty();
    if (!saved.pointers.empty()) {
      buffer.pointers = {file(saved.pointers), {}};
      std::ranges::transform(regions_, std::back_inserter(buffer.pointers->targets), &Region::name);
    }
    call_.arguments.push_back({regions_[index].name, std::move(buffer)});
  }

  void add_parameter(std::size_t index) {
    const SavedParameter& saved = launch_.parameters[index];
    const ParameterType& type = types_[index];
    const std::string& name = names_[index];
    if (type.is_pointer && saved.pointers.empty()) {
      call_.arguments.push_back({name, NullArgument()});
    } else if (type.is_pointer) {
      if (regions_[saved.pointers[0][1]].name != name)
        call_.arguments.push_back({name, pointer_of(saved.pointers[0])});
    } else if (const auto scalar = type.is_number && saved.pointers.empty()
                                       ? scalar_of(*type.element, saved.bytes)
                                       : std::nullopt) {
      call_.arguments.push_back({name, *scalar});
    } else {
      add_struct(name, saved);
    }
  }

  PointerArgument pointer_of(const SavedPointer& pointer) const {
    return {regions_[pointer[1]].name, static_cast<std::int64_t>(pointer[2])};
  }

  /// The members are unknown, so the fields are the pointers and the runs of bytes between them.
  void add_struct(const std::string& name, const SavedParameter& saved) {
    constexpr std::size_t kLongestRun = 256;
    StructArgument structure;
    auto pointer = saved.pointers.begin();
    for (std::size_t at = 0; at < saved.bytes.size();) {
      const std::string field = unique(fmt::format("{}_at_{}", name.substr(4), at));
      structure.fields.push_back({fmt::format("at_{}", at), field, at});
      const std::size_t next = pointer != saved.pointers.end() ? (*pointer)[0] : saved.bytes.size();
      const auto run = std::span(saved.bytes).subspan(at, std::min(next - at, kLongestRun));
      if (run.empty()) {
        call_.arguments.push_back({field, pointer_of(*pointer++)});
      } else {
        call_.arguments.push_back(
            {field, ScalarArgument{ElementType::uint8, fmt::format("[{}]", fmt::join(run, ", "))}});
      }
      at += run.empty() ? sizeof(void*) : run.size();
    }
    call_.arguments.push_back({name, std::move(structure)});
  }

  const SavedLaunch& launch_;
  std::vector<Region> regions_;
  std::vector<std::string> names_;
  std::vector<ParameterType> types_;
  std::set<std::string> taken_;
  OtherCall call_;
};

}  // namespace

std::vector<Tokens> parameters_of(const SourceFunction& function) {
  const std::size_t open = parameter_list_of(function.tokens);
  const Tokens list =
      function.tokens.subspan(open + 1, closer_of(function.tokens, open) - open - 1);
  return list.empty() || (list.size() == 1 && list[0] == "void") ? std::vector<Tokens>()
                                                                 : split_at_commas(list);
}

OtherCall call_of(const SavedLaunch& launch, const ProgramText& text,
                  const SourceFunction& kernel) {
  if (!launch.obstacle.empty()) throw Error(launch.obstacle);
  return CallBuilder(launch, text, kernel).build();
}

}  // namespace hiptune::record
