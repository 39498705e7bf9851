#include "engine/devices.hpp"

#include <algorithm>
#include <numeric>

namespace hiptune {
namespace {

constexpr std::array kBackends{Backend::amd, Backend::nvidia, Backend::cpu};

/// What one rank sees, and the worker that looked.
struct View {
  int rank;
  std::unique_ptr<Meter> scout;
  std::vector<Target> devices;
  int taken = 0;
};

/// Leaves out the ranks that have no device. Throws Error with the reason where none has.
std::vector<View> views_of(Backend backend, std::optional<double> timeout_s, Workplace& workplace) {
  std::vector<View> views;
  views.reserve(workplace.cluster.size());
  for (int rank = 0; rank < workplace.cluster.size(); ++rank)
    views.push_back({rank, std::make_unique<Meter>(backend, rank, timeout_s, workplace), {}});
  std::string reason;
  for (View& view : views) {
    try {
      view.devices = view.scout->await_devices();
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  std::erase_if(views, [](const View& view) { return view.devices.empty(); });
  if (views.empty()) throw Error("{}", reason);
  return views;
}

std::vector<View> best_views(const DeviceChoice& choice, std::optional<double> timeout_s,
                             Workplace& workplace) {
  for (const Backend backend : kBackends) {
    try {
      if (backend == choice.backend.value_or(backend))
        return views_of(backend, timeout_s, workplace);
    } catch (const Error& error) {
      if (choice.backend || backend == Backend::cpu)
        throw Error("the {} backend is unavailable: {}", name_of(backend), error.what());
    }
  }
  return {};
}

std::vector<int> wanted_indices(const DeviceChoice& choice, const View& view, bool in_job) {
  std::vector<int> indices = choice.indices.value_or(in_job ? std::vector<int>{} : std::vector{0});
  for (const int index : indices) {
    if (index < std::ssize(view.devices)) continue;
    throw InputError("--device: there is no device {}; the {} backend has {}, counted from 0",
                     index, name_of(view.devices[0].backend), view.devices.size());
  }
  if (!indices.empty()) return indices;
  indices.resize(view.devices.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// One device, with each rank that sees it and its number there.
struct Claims {
  std::string label;
  std::vector<std::pair<View*, int>> claimants;
};

std::vector<Claims> claims_in(std::vector<View>& views, const DeviceChoice& choice,
                              const Cluster& cluster) {
  std::vector<Claims> all;
  for (View& view : views) {
    for (const int index : wanted_indices(choice, view, cluster.is_job())) {
      // Ranks number their devices as their environment says, so only the address tells them apart.
      const Target& device = view.devices[index];
      const std::string label = fmt::format(
          "{} {}", cluster.host(view.rank),
          device.backend == Backend::cpu ? fmt::format("rank {}", view.rank) : device.address);
      const auto known = std::ranges::find(all, label, &Claims::label);
      (known == all.end() ? all.emplace_back(Claims{label, {}}) : *known)
          .claimants.emplace_back(&view, index);
    }
  }
  return all;
}

Target with_wave_size(Target target, const std::optional<int>& wanted) {
  if (target.backend == Backend::cpu) target.wave_size = wanted.value_or(target.wave_size);
  if (target.wave_size != wanted.value_or(target.wave_size)) {
    throw InputError("--wave-size: {} has waves of {}; only --backend cpu has the choice",
                     target.name, target.wave_size);
  }
  return target;
}

}  // namespace

std::vector<BackendSurvey> survey_backends() {
  Trace trace;
  Workplace workplace(trace, nullptr);
  std::vector<BackendSurvey> surveys;
  for (const Backend backend : kBackends) {
    BackendSurvey& survey = surveys.emplace_back(BackendSurvey{backend, {}, {}});
    try {
      survey.devices = views_of(backend, std::nullopt, workplace)[0].devices;
    } catch (const Error& error) {
      survey.reason = error.what();
    }
  }
  return surveys;
}

ChosenDevices choose_devices(const DeviceChoice& choice, std::optional<double> launch_timeout_s,
                             Workplace& workplace) {
  std::vector<View> views = best_views(choice, launch_timeout_s, workplace);
  const std::vector<Claims> devices = claims_in(views, choice, workplace.cluster);
  ChosenDevices chosen;
  for (const auto& [label, claimants] : devices) {
    const auto [view, index] =
        std::ranges::min(claimants, {}, [](const auto& claim) { return claim.first->taken; });
    const Target& target = view->devices[index];
    const Target& first = chosen.target;
    if (chosen.meters.empty()) chosen.target = target;
    if (std::tie(target.name, target.architecture, target.compute_units) !=
        std::tie(first.name, first.architecture, first.compute_units)) {
      throw InputError(
          "--device: times of different models cannot be compared, and {} is {} ({}) but {} is {} "
          "({})",
          devices[0].label, first.name, first.architecture, label, target.name,
          target.architecture);
    }
    chosen.meters.push_back(
        view->taken++ == 0
            ? std::move(view->scout)
            : std::make_unique<Meter>(target.backend, view->rank, launch_timeout_s, workplace));
    chosen.meters.back()->take_device(index, devices.size() > 1 ? label : "");
  }
  chosen.target = with_wave_size(chosen.target, choice.wave_size);
  return chosen;
}

}  // namespace hiptune
