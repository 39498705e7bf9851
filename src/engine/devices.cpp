#include "engine/devices.hpp"

namespace hiptune {
namespace {

constexpr std::array kBackends{Backend::amd, Backend::nvidia, Backend::cpu};

}  // namespace

std::vector<BackendSurvey> survey_backends() {
  Trace trace;
  Workplace workplace{trace};
  std::vector<BackendSurvey> surveys;
  for (const Backend backend : kBackends) {
    BackendSurvey& survey = surveys.emplace_back(BackendSurvey{backend, {}, {}});
    try {
      survey.devices = Meter(backend, std::nullopt, workplace).devices();
    } catch (const Error& error) {
      survey.reason = error.what();
    }
  }
  return surveys;
}

ChosenDevice choose_device(const DeviceChoice& choice, std::optional<double> launch_timeout_s,
                           Workplace& workplace) {
  std::unique_ptr<Meter> meter;
  for (const Backend backend : kBackends) {
    if (meter || backend != choice.backend.value_or(backend)) continue;
    try {
      meter = std::make_unique<Meter>(backend, launch_timeout_s, workplace);
    } catch (const Error& error) {
      if (choice.backend || backend == Backend::cpu) {
        throw Error("the {} backend is unavailable: {}", name_of(backend), error.what());
      }
    }
  }
  const std::vector<Target>& devices = meter->devices();
  if (choice.index >= std::ssize(devices)) {
    throw InputError("--device: there is no device {}; the {} backend has {}, counted from 0",
                     choice.index, name_of(devices[0].backend), devices.size());
  }
  Target target = devices[choice.index];
  if (target.backend == Backend::cpu)
    target.wave_size = choice.wave_size.value_or(target.wave_size);
  if (target.wave_size != choice.wave_size.value_or(target.wave_size)) {
    throw InputError("--wave-size: {} has waves of {}; only --backend cpu has the choice",
                     target.name, target.wave_size);
  }
  return {std::move(meter), std::move(target)};
}

}  // namespace hiptune
