#include "launcher/bound_launches.hpp"

#include <fmt/format.h>

#include <cstring>

namespace hiptune {
namespace {

std::size_t padded_bytes(const BufferSpec& buffer) {
  constexpr std::size_t kAlignment = 256;
  return (buffer.count * bytes_of(buffer.type) + kAlignment - 1) / kAlignment * kAlignment;
}

Address address_of(const LaunchArgument& buffer) {
  return static_cast<Address>(const_cast<void*>(buffer.pointer));
}

/// The numbers are compared by their bits, since 0 and -0 are different arguments.
bool is_same(const LaunchArgument& a, const LaunchArgument& b) {
  using Bits = std::array<std::uint64_t, 2>;
  return a.kind == b.kind && a.pointer == b.pointer && a.integer == b.integer &&
         std::bit_cast<Bits>(a.number) == std::bit_cast<Bits>(b.number);
}

}  // namespace

std::size_t workspace_bytes(const Workload& workload) {
  std::size_t bytes = 0;
  for (const BufferSpec& buffer : workload.own_buffers)
    bytes += buffer.role == Role::workspace ? padded_bytes(buffer) : 0;
  return bytes;
}

bool needs_uploads(const Workload& workload) {
  bool has_table = false;
  for (const LaunchSpec& launch : workload.launches) {
    for_each_argument(launch.arguments, [&](const ArgumentSpec& argument) {
      has_table = has_table || argument.kind == ArgumentSpec::Kind::table;
    });
  }
  return has_table || std::ranges::count(workload.own_buffers, Role::input, &BufferSpec::role) > 0;
}

BoundLaunches::BoundLaunches(const CompiledChoice& choice, Module& module,
                             const CallSignature& signature, Device& device, Address workspace)
    : signature_(signature), inputs_(signature.slots().size()) {
  for (const BufferSpec& buffer : choice.workload.own_buffers) {
    Address start = workspace;
    if (buffer.role == Role::workspace) {
      workspace += padded_bytes(buffer);
    } else {
      start = prepared_inputs_.emplace_back(device.allocate(padded_bytes(buffer) + 1))->address();
      device.upload(start, buffer.content.bytes());
    }
    own_buffers_[buffer.name] = {start, buffer.type};
  }
  for (const auto& [variable, buffer] : choice.workload.variables) {
    variables_.push_back({.variable = module.variable(choice.program->variables.at(variable)),
                          .place = signature.place_of(buffer).value(),
                          .bytes = choice.buffer_bytes.at(buffer)});
    if (variables_.back().bytes > variables_.back().variable.bytes)
      throw InputError(fmt::format("{} is larger than its variable {}", buffer, variable));
  }
  for (const LaunchSpec& launch : choice.workload.launches) {
    // A launch that is not timed only serves the checks.
    if (!launch.timed || std::ranges::count(launch.grid, 0) > 0) continue;
    Call& call = calls_.emplace_back(
        Call{.function =
                 module.function(choice.program->kernel(launch.kernel).symbol, launch.shared_bytes),
             .grid = launch.grid,
             .block = launch.block,
             .shared_bytes = launch.shared_bytes,
             .arguments = std::vector<std::string>(launch.arguments.size()),
             .cooperative = launch.cooperative,
             .cluster = launch.cluster});
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const ArgumentSpec& spec = launch.arguments[i];
      // The launch reads as many bytes as the kernel's struct has, and only the compiler knows
      // those.
      call.arguments[i].resize(spec.kind == ArgumentSpec::Kind::structure ? kLargestStruct
                                                                          : size_of(spec));
      bind(spec, call.arguments[i].data(), device);
    }
  }
}

void BoundLaunches::bind(const ArgumentSpec& spec, char* to, Device& device) {
  using Kind = ArgumentSpec::Kind;
  if (spec.kind == Kind::table) {
    PointerTable& table = tables_.emplace_back();
    table.bytes.resize(spec.parts.size() * sizeof(Address));
    table.memory = device.allocate(table.bytes.size());
    bytes_of_object(table.memory->address()).copy(to, sizeof(Address));
    to = table.bytes.data();
  }
  if (spec.kind == Kind::table || spec.kind == Kind::structure) {
    for (const ArgumentSpec& part : spec.parts) bind(part, to + part.offset, device);
  } else if (const auto place =
                 signature_.place_of(spec.kind == Kind::bytes ? spec.name : spec.buffer)) {
    inputs_[*place].patches.push_back({.spec = &spec, .to = to});
  } else if (spec.kind == Kind::bytes) {
    spec.bytes.copy(to, spec.bytes.size());
  } else {
    const auto [data, type] = own_buffers_.at(spec.buffer);
    write_buffer({.spec = &spec, .to = to}, data, type, device);
  }
}

void BoundLaunches::write_buffer(const Patch& patch, Address data, ElementType type,
                                 Device& device) {
  if (patch.spec->kind == ArgumentSpec::Kind::tensor_map) {
    device.encode(patch.spec->map, data, type).copy(patch.to, size_of(*patch.spec));
  } else {
    std::memcpy(patch.to, static_cast<const void*>(&data), sizeof(data));
  }
}

void BoundLaunches::run(CallArguments arguments, Device& device) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = inputs_[i];
    const LaunchArgument& given = arguments[i];
    if (input.patches.empty() || (input.last && is_same(*input.last, given))) continue;
    input.last.reset();
    for (const Patch& patch : input.patches) {
      if (patch.spec->kind == ArgumentSpec::Kind::bytes) {
        signature_.encode(i, given, patch.to);
      } else {
        write_buffer(patch, address_of(given), signature_.slots()[i].type, device);
      }
    }
    input.last = given;
  }
  for (PointerTable& table : tables_) {
    if (table.bytes == table.uploaded) continue;
    device.upload(table.memory->address(), table.bytes);
    table.uploaded = table.bytes;
  }
  for (const VariableCopy& copy : variables_)
    device.copy(copy.variable.start, address_of(arguments[copy.place]), copy.bytes);
  for (const Call& call : calls_) device.launch(call);
}

}  // namespace hiptune
