#include "workers/devices.hpp"

#include <algorithm>
#include <numeric>

#include "model/unusable_gpu.hpp"

namespace hiptune {
namespace {

constexpr std::array kBackends{Backend::amd, Backend::nvidia, Backend::cpu};

/// What one rank sees, and the worker that looked.
struct RankView {
  int rank;
  std::unique_ptr<DeviceWorker> scout;
  std::vector<Target> devices;
  int taken = 0;
};

/// Leaves out the ranks that have no device. Throws Error with the reason where none has.
std::vector<RankView> views_of(Backend backend, WorkerContext& context) {
  std::vector<RankView> views;
  views.reserve(context.cluster.size());
  for (int rank = 0; rank < context.cluster.size(); ++rank)
    views.push_back({rank, std::make_unique<DeviceWorker>(backend, rank, context), {}});
  std::string reason;
  for (RankView& view : views) {
    try {
      view.devices = view.scout->await_devices();
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  std::erase_if(views, [](const RankView& view) { return view.devices.empty(); });
  if (views.empty()) throw Error(reason);
  return views;
}

std::vector<RankView> best_views(const SessionOptions& options, WorkerContext& context) {
  UnusableGpus unusable;
  for (const Backend backend : kBackends) {
    if (backend == Backend::cpu && !options.backend) unusable.refuse_cpu();
    try {
      if (backend == options.backend.value_or(backend)) return views_of(backend, context);
    } catch (const Error& error) {
      if (options.backend || backend == kBackends.back())
        throw Error(
            fmt::format("the {} backend is unavailable: {}", name_of(backend), error.what()));
      unusable.note(backend, error.what());
    }
  }
  return {};
}

std::vector<int> wanted_indices(const SessionOptions& options, const RankView& view, bool in_job) {
  std::vector<int> indices = options.devices.value_or(in_job ? std::vector<int>{} : std::vector{0});
  if (const std::string& address = options.device_address;
      !address.empty() &&
      (indices.at(0) >= std::ssize(view.devices) || view.devices[indices[0]].address != address)) {
    const auto found = std::ranges::find(view.devices, address, &Target::address);
    if (found == view.devices.end()) {
      throw Error(
          fmt::format("a worker cannot see the device at {}; has a variable such as "
                      "CUDA_VISIBLE_DEVICES changed?",
                      address));
    }
    return {static_cast<int>(found - view.devices.begin())};
  }
  for (const int index : indices) {
    if (index < std::ssize(view.devices)) continue;
    throw option_error("SessionOptions::devices",
                       "there is no device {}; the {} backend has {}, counted from 0", index,
                       name_of(view.devices[0].backend), view.devices.size());
  }
  if (!indices.empty()) return indices;
  indices.resize(view.devices.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// One device, with each rank that sees it and its number there.
struct Claims {
  std::string label;
  std::string uuid;
  std::vector<std::pair<RankView*, int>> claimants;
};

std::vector<Claims> claims_in(std::vector<RankView>& views, const SessionOptions& options,
                              const Cluster& cluster) {
  std::vector<Claims> all;
  for (RankView& view : views) {
    for (const int index : wanted_indices(options, view, cluster.is_job())) {
      // Ranks number their devices as their environment says, so only the address tells them apart.
      const Target& device = view.devices[index];
      std::string label =
          fmt::format("{} {}", cluster.host(view.rank),
                      device.is_gpu() ? device.address : fmt::format("rank {}", view.rank));
      // ROCm 6.0 and 6.1 give all partitions of a chip the same address.
      const auto earlier = std::ranges::count(std::span(view.devices).first(index), device.address,
                                              &Target::address);
      if (earlier > 0) label += fmt::format(" part {}", earlier);
      auto known = std::ranges::find(all, label, &Claims::label);
      // Ranks that each see one MIG instance of a card all see the same address.
      if (known != all.end() && known->uuid != device.uuid) {
        label += ' ' + device.uuid;
        known = std::ranges::find(all, label, &Claims::label);
      }
      (known == all.end() ? all.emplace_back(Claims{label, device.uuid, {}}) : *known)
          .claimants.emplace_back(&view, index);
    }
  }
  return all;
}

Target with_wave_size(Target target, const std::optional<int>& wanted) {
  if (!target.is_gpu()) target.wave_size = wanted.value_or(target.wave_size);
  if (target.wave_size != wanted.value_or(target.wave_size)) {
    throw option_error("SessionOptions::wave_size",
                       "{} has waves of {}; only the cpu backend has the choice", target.name,
                       target.wave_size);
  }
  return target;
}

}  // namespace

std::vector<BackendSurvey> survey_backends() {
  Trace trace;
  Cluster cluster;
  WorkerContext context{trace, cluster};
  std::vector<BackendSurvey> surveys;
  for (const Backend backend : kBackends) {
    BackendSurvey& survey = surveys.emplace_back(BackendSurvey{backend, {}, {}});
    try {
      survey.devices = views_of(backend, context)[0].devices;
    } catch (const Error& error) {
      survey.reason = error.what();
    }
  }
  return surveys;
}

ChosenDevices choose_devices(const SessionOptions& options, WorkerContext& context) {
  ChosenDevices chosen;
  std::vector<RankView> views = best_views(options, context);
  const std::vector<Claims> devices = claims_in(views, options, context.cluster);
  for (const auto& [label, uuid, claimants] : devices) {
    const auto [view, index] =
        std::ranges::min(claimants, {}, [](const auto& claim) { return claim.first->taken; });
    const Target& target = view->devices[index];
    const Target& first = chosen.target;
    if (chosen.workers.empty()) chosen.target = target;
    if (std::tie(target.name, target.architecture, target.compute_units) !=
        std::tie(first.name, first.architecture, first.compute_units)) {
      throw option_error("SessionOptions::devices",
                         "times of different models cannot be compared, and "
                         "{} is {} ({}) but {} is {} "
                         "({})",
                         devices[0].label, first.name, first.architecture, label, target.name,
                         target.architecture);
    }
    chosen.workers.push_back(
        view->taken++ == 0 ? std::move(view->scout)
                           : std::make_unique<DeviceWorker>(target.backend, view->rank, context));
    chosen.workers.back()->take_device(index, devices.size() > 1 ? label : "");
  }
  chosen.target = with_wave_size(chosen.target, options.wave_size);
  if (options.flush_bytes) chosen.target.last_level_cache_bytes = *options.flush_bytes / 2;
  return chosen;
}

}  // namespace hiptune
