#include "launcher/snapshot.hpp"

#include <fmt/format.h>

#include "launcher/compiled_choice.hpp"

namespace hiptune {
namespace {

constexpr double kGiB = 1 << 30;
constexpr double kWorkerBytes = 0.75 * kGiB;

bool is_read(const Argument& argument) { return role_of(argument) != Role::output; }

Address start_of(const ConcreteCall& call, const CallLayout::Buffer& buffer) {
  return static_cast<Address>(const_cast<void*>(call.arguments[buffer.place].pointer)) +
         buffer.range.begin;
}

SharedMemory shared_memory_for(const ConcreteCall& call, const CallLayout::Buffer& buffer) {
  const auto bytes = static_cast<std::size_t>(buffer.range.size());
  return {call.site.stream.allocate_shared(bytes), bytes};
}

}  // namespace

std::map<std::string, Data> host_copies_of(const ConcreteCall& call,
                                           const std::function<bool(const Argument&)>& is_wanted) {
  std::map<std::string, Data> contents;
  for (const CallLayout::Buffer& buffer : call.layout.buffers()) {
    const Argument& argument = call.instance.problem().argument(buffer.name);
    if (!is_read(argument) || !is_wanted(argument)) continue;
    std::string bytes(buffer.range.size(), '\0');
    if (!bytes.empty())
      call.site.stream.download(bytes.data(), start_of(call, buffer), bytes.size());
    contents[buffer.name] = Data(std::move(bytes));
  }
  return contents;
}

bool checks_against_baseline(const ValidatedProblem& problem, Functions functions) {
  return !problem.reference && !(problem.host.reference && functions != Functions::none) &&
         !(problem.host.callback && functions == Functions::all);
}

Snapshot::Snapshot(const LauncherSetup& setup, const ConcreteCall& call, Functions functions,
                   SessionOptions session)
    : problem_(setup.problem), options_(call.options), target_(call.site.target) {
  if (functions == Functions::none) problem_.host.reference = nullptr;
  if (functions != Functions::all) problem_.host.callback.reset();
  problem_.call->views = call.layout.views_of(call.arguments);
  // Freeing device memory on another thread could break a graph that the application is capturing.
  if (functions != Functions::on_host && !problem_.host.reference) {
    require_room(setup, call);
    copy_on_device(call);
  } else {
    options_.contents = host_copies_of(call, is_read);
  }
  if (problem_.host.callback && setup.options.reference) add_reference(setup, call);
  session.backend = target_.backend;
  if (target_.is_gpu()) session.device_address = target_.address;
  session.devices = {call.site.device_index};
  // An idle worker's context must not take memory that the application may soon need.
  constexpr double kLeastFreeBytes = 4 * kWorkerBytes;
  lease_.emplace(*setup.sessions, session,
                 static_cast<double>(call.site.stream.free_bytes()) >= kLeastFreeBytes);
}

/// A loan saves copies, but a stray write to it is reported without its place.
bool Snapshot::is_lent(const CallLayout::Buffer& buffer) const {
  constexpr std::int64_t kLeastBytes = 32 * kMiB;
  const Argument& argument = problem_.argument(buffer.name);
  return buffer.range.size() >= kLeastBytes && is_read(argument) &&
         argument.as<BufferArgument>()->symbol.empty() &&
         !problem_.call->views.contains(buffer.name);
}

void Snapshot::require_room(const LauncherSetup& setup, const ConcreteCall& call) const {
  double needed = kWorkerBytes;
  for (const CallLayout::Buffer& buffer : call.layout.buffers()) {
    // The worker's buffer, and for a result how it starts and its answer.
    int copies = buffer.is_written ? 3 : 1;
    // How an input starts, the snapshot and the worker's copy of that, and a reference's copy.
    if (!is_lent(buffer) && is_read(problem_.argument(buffer.name)))
      copies += buffer.is_written ? 3 : 4;
    if (problem_.call->views.contains(buffer.name)) ++copies;
    needed += copies * static_cast<double>(buffer.range.size());
  }
  const auto free = [&] { return static_cast<double>(call.site.stream.free_bytes()); };
  if (needed > free()) setup.sessions->clear();
  if (needed > free() && setup.options.on_low_memory) setup.options.on_low_memory();
  if (needed <= free()) return;
  throw NoRoomForCopies(
      fmt::format("a search or a check would need {:.1f} GiB, and {} has {:.1f} GiB free",
                  needed / kGiB, target_.name, free() / kGiB));
}

void Snapshot::copy_on_device(const ConcreteCall& call) {
  Device& stream = call.site.stream;
  for (const CallLayout::Buffer& buffer : call.layout.buffers()) {
    if (!is_read(problem_.argument(buffer.name))) continue;
    const auto bytes = static_cast<std::size_t>(buffer.range.size());
    const SharedMemory& copy =
        memory_
            .emplace(buffer.name, is_lent(buffer)
                                      ? SharedMemory(stream.allocate_shared(with_guards(bytes)),
                                                     bytes, kGuardBytes)
                                      : shared_memory_for(call, buffer))
            .first->second;
    options_.contents[buffer.name] = copy.as_data();
    const auto fill = [&stream, to = static_cast<Address>(copy.address()),
                       from = start_of(call, buffer), bytes] {
      if (bytes > 0) stream.copy(to, from, bytes);
      stream.synchronize();
    };
    if (is_lent(buffer)) {
      problem_.call->loans[buffer.name] = fill;
    } else {
      fill();
    }
  }
  stream.synchronize();
}

void Snapshot::add_reference(const LauncherSetup& setup, const ConcreteCall& call) {
  DeviceCallback& callback = *problem_.host.callback;
  for (const CallLayout::Buffer& buffer : call.layout.buffers()) {
    if (problem_.call->loans.contains(buffer.name)) {
      reference_copies_.emplace(buffer.name, memory_.at(buffer.name));
      continue;
    }
    callback.copies[buffer.name] =
        reference_copies_.emplace(buffer.name, shared_memory_for(call, buffer))
            .first->second.as_data();
  }
  callback.run = [this, &reference = setup.options.reference, arguments = call.arguments] {
    return reference({.arguments = arguments,
                      .copies = reference_copies_,
                      .is_first = !std::exchange(reference_has_run_, true)});
  };
}

SingleCheck Snapshot::check(const Assignment& parameters, Judges judges) {
  ValidatedProblem problem = at_one_size(problem_);
  problem.call->judges = std::move(judges);
  // Results that a problem states hold only for its own data.
  for (Argument& argument : problem.arguments) {
    if (auto* buffer = std::get_if<BufferArgument>(&argument.kind)) buffer->expected.reset();
  }
  Options options = options_;
  options.configurations.clear();
  return check_once(*lease_->session(), instance_with(problem, options, target_, parameters),
                    options);
}

Results Snapshot::search(Options options, Judges judges, SeriesContext series) {
  ValidatedProblem problem = problem_;
  problem.call->judges = std::move(judges);
  if (problem.states_results()) {
    problem.call->views.clear();
    options.scalars.clear();
  } else {
    options.contents = options_.contents;
  }
  return start_tuning(lease_->session(), problem, std::move(options), std::move(series))->finish();
}

}  // namespace hiptune
