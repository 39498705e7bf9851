#include "measure/buffer_set.hpp"

#include <algorithm>

namespace hiptune {
namespace {

/// Each buffer adds its index to the first seed of a set of data.
constexpr std::uint64_t kSeedsPerSet = 4096;
constexpr std::uint64_t kNothing = ~std::uint64_t{0};

}  // namespace

BufferSet::BufferSet(UtilityKernels& utilities, const TestCase& test, std::uint64_t data_seed,
                     std::uint64_t spare_bytes, const CallBack& call_back)
    : utilities_(&utilities), data_seed_(data_seed), most_spare_bytes_(spare_bytes) {
  for (const BufferSpec& spec : test.buffers)
    buffers_.emplace_back(utilities, spec, kSeedsPerSet + buffers_.size(), call_back);
  for (GuardedBuffer& buffer : buffers_) {
    if (!buffer.spec().pointers) continue;
    upload_with_pointers(buffer.start(), buffer.spec(), buffer.spec().content);
    buffer.reset();
  }
  std::map<int, std::vector<GuardedBuffer*>> views;
  for (GuardedBuffer& buffer : buffers_) {
    if (buffer.spec().view) views[buffer.spec().view->region].push_back(&buffer);
  }
  for (auto& [number, own] : views) regions_.try_emplace(number, utilities, std::move(own));
  reconcile_starts();
}

void BufferSet::upload_with_pointers(Address to, const BufferSpec& spec, const Data& content) {
  if (!spec.pointers) return utilities_->device().upload(to, content.bytes());
  std::vector<Address> targets;
  for (const std::string& name : spec.pointer_targets) {
    const auto target =
        std::ranges::find(buffers_, name, [](const GuardedBuffer& one) { return one.spec().name; });
    if (target == buffers_.end())
      throw InputError(fmt::format("{}: {} is no buffer to point into", spec.name, name));
    targets.push_back(target->data());
  }
  std::string bytes(content.bytes());
  std::array<std::uint64_t, 3> entry{};
  for (std::string_view rest = spec.pointers.bytes(); !rest.empty();
       rest.remove_prefix(sizeof(entry))) {
    std::memcpy(entry.data(), rest.data(), std::min(rest.size(), sizeof(entry)));
    const auto [at, target, offset] = entry;
    if (rest.size() < sizeof(entry) || target >= targets.size() || at >= bytes.size() ||
        bytes.size() - at < sizeof(Address))
      throw InputError(spec.name + ": the file of its pointers does not fit it");
    bytes.replace(at, sizeof(Address), bytes_of_object(targets[target] + offset));
  }
  utilities_->device().upload(to, bytes);
}

void BufferSet::reconcile_starts() {
  for (auto& [number, region] : regions_) region.reconcile_starts();
}

void BufferSet::place_views() {
  for (auto& [number, region] : regions_) region.place_views();
}

Address BufferSet::address_of(const GuardedBuffer& buffer) const {
  const std::optional<View>& view = buffer.spec().view;
  return view && placement_ == Placement::as_in_call ? regions_.at(view->region).address_of(buffer)
                                                     : buffer.data();
}

void BufferSet::load(DataSet set) {
  if (std::exchange(loaded_, set) == set) return;
  const std::uint64_t number =
      set == DataSet::fresh ? kNames<DataSet>.size() + data_seed_ : static_cast<std::uint64_t>(set);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    GuardedBuffer& buffer = buffers_[i];
    const std::uint64_t seed = (number + 1) * kSeedsPerSet + i;
    const bool starts_from_content = set == DataSet::usual || buffer.spec().fills.empty();
    if (!starts_from_content || !buffer.restore_content())
      buffer.fill_start(fills_in(set, buffer.spec()), seed);
    if (const std::optional<Fill> range = stretch_in(set, buffer.spec()))
      buffer.stretch_start(*range, seed);
  }
  reconcile_starts();
}

void BufferSet::vary_guards(std::uint64_t variant) {
  guard_variant_ = variant;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].fill_guards((variant + 1) * kSeedsPerSet + i);
}

void BufferSet::provide(const std::vector<BufferSpec>& own) {
  const auto serves = [](const GuardedBuffer& buffer, const BufferSpec& wanted) {
    const BufferSpec& held = buffer.spec();
    return held.name == wanted.name && held.count == wanted.count && held.type == wanted.type &&
           held.content.hash() == wanted.content.hash();
  };
  std::list<GuardedBuffer> held = std::exchange(own_buffers_, {});
  held.splice(held.end(), spares_);
  std::vector<const BufferSpec*> missing;
  for (const BufferSpec& spec : own) {
    const auto found = std::ranges::find_if(
        held, [&](const GuardedBuffer& buffer) { return serves(buffer, spec); });
    if (found == held.end()) {
      missing.push_back(&spec);
    } else {
      own_buffers_.splice(own_buffers_.end(), held, found);
    }
  }
  std::uint64_t bytes = 0;
  held.remove_if([&](const GuardedBuffer& buffer) {
    return !buffer.spec().content ||
           (bytes += GuardedBuffer::footprint(buffer.spec())) > most_spare_bytes_;
  });
  spares_ = std::move(held);
  for (const BufferSpec* spec : missing)
    own_buffers_.emplace_back(*utilities_, *spec,
                              spec->seed ? *spec->seed + kSeedsPerSet : spec - own.data());
}

std::vector<GuardedBuffer*> BufferSet::all_buffers() {
  std::vector<GuardedBuffer*> all;
  all.reserve(buffers_.size() + own_buffers_.size());
  for (GuardedBuffer& buffer : buffers_) all.push_back(&buffer);
  for (GuardedBuffer& buffer : own_buffers_) all.push_back(&buffer);
  return all;
}

const GuardedBuffer& BufferSet::buffer_named(const std::string& name) {
  const std::vector<GuardedBuffer*> buffers = all_buffers();
  return **std::ranges::find(buffers, name,
                             [](const GuardedBuffer* one) { return one->spec().name; });
}

Call BufferSet::zeroing(const GuardedBuffer& buffer) const {
  return {.function = [&device = utilities_->device(), start = address_of(buffer),
                       bytes = buffer.elements().bytes()](const std::vector<std::string>&) {
    if (bytes > 0) device.set(start, 0, bytes);
  }};
}

std::string BufferSet::bytes_of_argument(const ArgumentSpec& argument,
                                         std::vector<Region>& regions) {
  using Kind = ArgumentSpec::Kind;
  Device& device = utilities_->device();
  if (argument.kind == Kind::bytes) return argument.bytes;
  if (argument.kind == Kind::table || argument.kind == Kind::structure) {
    // The launch reads as many bytes as the kernel's struct has, and only the compiler knows those.
    std::string bytes(
        argument.kind == Kind::table ? argument.parts.size() * sizeof(Address) : kLargestStruct,
        '\0');
    for (const ArgumentSpec& part : argument.parts) {
      const std::string own = bytes_of_argument(part, regions);
      bytes.replace(part.offset, own.size(), own);
    }
    if (argument.kind == Kind::structure) return bytes;
    const Address table = tables_and_copies_.emplace_back(device.allocate(bytes.size()))->address();
    device.upload(table, bytes);
    regions.push_back({"a table of pointers", table, bytes.size(), sizeof(Address)});
    return bytes_of_object(table);
  }
  const GuardedBuffer& buffer = buffer_named(argument.buffer);
  if (argument.kind == Kind::tensor_map)
    return device.encode(argument.map, address_of(buffer), buffer.spec().type);
  if (argument.kind == Kind::texture) return texture_over(buffer, argument.texture);
  return bytes_of_object(address_of(buffer) + argument.displacement);
}

/// A device needs the rows of a 2-D texture aligned, so other rows are spread out in a copy.
std::string BufferSet::texture_over(const GuardedBuffer& buffer, TextureSpec texture) {
  constexpr std::uint64_t kRowAlignment = 256;
  Device& device = utilities_->device();
  const BufferSpec& spec = buffer.spec();
  const std::uint64_t row_bytes = texture.width * texture.channels * bytes_of(spec.type);
  const bool is_spread =
      texture.height > 0 && spec.role == Role::input && row_bytes % kRowAlignment != 0;
  texture.pitch = is_spread ? (row_bytes / kRowAlignment + 1) * kRowAlignment : row_bytes;
  Address data = buffer.data();
  if (is_spread) {
    data =
        tables_and_copies_.emplace_back(device.allocate(texture.height * texture.pitch))->address();
    for (std::uint64_t row = 0; row < texture.height; ++row)
      device.copy(data + row * texture.pitch, buffer.start() + row * row_bytes, row_bytes);
  }
  return textures_.emplace_back(device.make_texture(texture, data, spec.type))->handle();
}

std::vector<Call> BufferSet::bind(const LoadedProgram& program, const Workload& workload,
                                  Placement placement) {
  placement_ = placement;
  tables_and_copies_.clear();
  textures_.clear();
  written_variables_.clear();
  provide(workload.own_buffers);
  const std::vector<GuardedBuffer*> buffers = all_buffers();
  std::vector<Region> regions;
  for (const GuardedBuffer* buffer : buffers) {
    regions.push_back(buffer->region());
    for (const auto& [variable, source] : workload.variables) {
      if (source != buffer->spec().name) continue;
      const Region region = program.module->variable(program.names.variables.at(variable));
      if (buffer->spec().role == Role::inout) {
        written_variables_.emplace_back(buffer, region);
      } else {
        buffer->copy_start_to(region);
      }
    }
  }
  std::vector<Call> calls;
  for (const LaunchSpec& launch : workload.launches) {
    for (const std::string& name : launch.zeroed) calls.push_back(zeroing(buffer_named(name)));
    // An empty grid is nothing to do, as for a remainder that happens to be zero.
    if (std::count(launch.grid.begin(), launch.grid.end(), 0) > 0) continue;
    const std::string& symbol = program.names.kernel(launch.kernel).symbol;
    Call& call =
        calls.emplace_back(Call{.function = program.module->function(symbol, launch.shared_bytes),
                                .grid = launch.grid,
                                .block = launch.block,
                                .shared_bytes = launch.shared_bytes,
                                .buffers = regions,
                                .cooperative = launch.cooperative,
                                .cluster = launch.cluster,
                                .timed = launch.timed});
    for (const ArgumentSpec& argument : launch.arguments)
      call.arguments.push_back(bytes_of_argument(argument, call.buffers));
  }
  return calls;
}

void BufferSet::start(Leftovers leftovers) {
  for (GuardedBuffer* buffer : all_buffers()) {
    const BufferSpec& spec = buffer->spec();
    const bool is_read = spec.role == Role::input || spec.role == Role::inout;
    // What was left in a result would be sorted in among the new elements.
    const bool takes_leftovers = !is_read && !spec.any_order;
    if (!takes_leftovers || leftovers != Leftovers::last_launch) buffer->reset();
    if (takes_leftovers && leftovers == Leftovers::plausible_numbers && spec.count > 0)
      utilities_->fill(buffer->elements(), data_seed_,
                       is_integer(spec.type) ? Fill{0, 4} : Fill{-1, 1});
  }
  for (const auto& [buffer, variable] : written_variables_) buffer->copy_start_to(variable);
  stray_write_in_region_.reset();
  for (auto& [number, region] : regions_) region.start(guard_variant_ * kSeedsPerSet + number);
}

void BufferSet::restore_results(bool outputs_too) {
  for (GuardedBuffer& buffer : buffers_) {
    const Role role = buffer.spec().role;
    if (role == Role::inout || (role == Role::output && outputs_too)) buffer.reset();
  }
  for (const auto& [buffer, variable] : written_variables_) buffer->copy_start_to(variable);
  place_views();
}

void BufferSet::run(const std::vector<Call>& calls) {
  for (const Call& call : calls) utilities_->device().launch(call);
  for (auto& [number, region] : regions_) {
    if (auto write = placement_ == Placement::as_in_call ? region.collect() : std::nullopt)
      stray_write_in_region_ = std::move(write);
  }
  sort_results();
}

void BufferSet::sort_results() {
  for (GuardedBuffer& buffer : buffers_) {
    if (buffer.spec().any_order) buffer.sort();
  }
}

std::optional<Violation> BufferSet::inspect(const Answers& answers, Leftovers leftovers) {
  Device& device = utilities_->device();
  const std::vector<GuardedBuffer*> buffers = all_buffers();
  if (stray_write_in_region_) return Violation{*stray_write_in_region_};
  if (buffers.empty()) {
    device.synchronize();
    return std::nullopt;
  }
  for (const auto& [buffer, variable] : written_variables_)
    device.copy(buffer->data(), variable.start, buffer->region().bytes);
  std::vector<Findings> findings(buffers.size());
  const std::size_t bytes = findings.size() * sizeof(Findings);
  if (bytes > findings_capacity_) {
    findings_ = device.allocate(bytes);
    findings_capacity_ = bytes;
  }
  device.set(findings_->address(), 0xff, bytes);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Address own = findings_->address() + i * sizeof(Findings);
    buffers[i]->find_stray_write(own);
    if (!answers.contains(i)) continue;
    Comparison comparison = answers.at(i).comparison();
    const BufferSpec& spec = buffers[i]->spec();
    comparison.skips_unwritten = static_cast<int>(leftovers != Leftovers::poison &&
                                                  spec.role == Role::output && !spec.any_order);
    utilities_->find_wrong(comparison, own);
  }
  device.download(findings.data(), findings_->address(), bytes);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (findings[i].change_search_pending != 0 ||
        (answers.contains(i) && findings[i].value_search_pending != 0))
      throw Error("the device did not run the kernels that check results");
    if (findings[i].first_changed_byte != kNothing)
      return Violation{buffers[i]->explain_stray_write(findings[i].first_changed_byte)};
  }
  for (const auto& [i, answer] : answers) {
    if (findings[i].first_wrong_component != kNothing)
      return Violation{answer.explain(findings[i].first_wrong_component), true, answer.spec().name};
    if (auto text = leftovers == Leftovers::poison ? answer.judge_averages() : std::nullopt)
      return Violation{std::move(*text), true, answer.spec().name};
  }
  return std::nullopt;
}

std::uint64_t BufferSet::checksum() const {
  std::uint64_t sum = 0;
  for (const GuardedBuffer& buffer : buffers_) sum += buffer.checksum();
  return sum;
}

}  // namespace hiptune
