#include <fmt/format.h>

#include "cli/doctor/findings.hpp"
#include "support/embedded.hpp"
#include "support/installation.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"

namespace hiptune::doctor {
namespace {

std::string advice_for_compiler(const Target& target) {
  if (target.backend != Backend::amd)
    return "Install a CUDA toolkit that knows this GPU, and build hiptune again.";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kFirstReleases{
      {{"gfx950", "7.0"},
       {"gfx94", "6.0"},
       {"gfx120", "6.4"},
       {"gfx115", "6.4"},
       {"gfx11", "5.7"},
       {"gfx", "5.2"}}};
  const auto release = std::ranges::find_if(
      kFirstReleases, [&](const auto& row) { return target.architecture.starts_with(row.first); });
  return fmt::format(
      "This chip needs ROCm {} or later, with its device libraries. Install that, and build "
      "hiptune again.",
      release == kFirstReleases.end() ? "5.2" : release->second);
}

std::string advice_for_backend(Backend backend) {
  const bool is_amd = backend == Backend::amd;
  const Path worker =
      installation_folder() / fmt::format("libexec/hiptune/hiptune-measure-{}", name_of(backend));
  if (!std::filesystem::exists(worker))
    return fmt::format("Install {}, and build hiptune again.",
                       is_amd ? "ROCm" : "the CUDA toolkit");
  return is_amd ? "Mend any fault above first. Then see whether `rocminfo` lists the GPU; if not, "
                  "this ROCm or the driver is too old for it."
                : "See whether `nvidia-smi` lists the GPU. The driver must be as new as the CUDA "
                  "toolkit.";
}

/// Returns whether any GPU is listed.
bool examine_backends(const Report& report) {
  bool any = false;
  for (const BackendSurvey& survey : survey_backends()) {
    const Capabilities& own = capabilities_of(survey.backend);
    if (!own.is_gpu) continue;
    const std::string subject = fmt::format("{} backend", name_of(survey.backend));
    for (const Target& device : survey.devices) {
      any = true;
      report({.subject = subject,
              .found = fmt::format("{} ({}), {} compute units, {}", device.name,
                                   device.architecture, device.compute_units, device.driver)});
    }
    if (!survey.devices.empty()) continue;
    const bool is_present = !gpu_drivers(own.pci_vendor).empty();
    report({.verdict = is_present ? Verdict::fault : Verdict::note,
            .subject = subject,
            .found = one_line(survey.reason),
            .advice = is_present ? advice_for_backend(survey.backend)
                                 : fmt::format("The PCI bus shows no {} GPU.", own.vendor)});
  }
  return any;
}

/// A driver lists its devices even where it is too old to load the compiler's code.
void examine_driver_version(const Target& target, const std::string& compiler,
                            const Report& report) {
  if (target.backend != Backend::nvidia) return;
  const auto number_in = [](const std::string& text) {
    return std::stoi(text.substr(text.find(' ')));
  };
  const int driver = number_in(target.driver) / 1000;
  if (driver >= number_in(compiler)) return;
  report({.verdict = Verdict::fault,
          .subject = "the driver's version",
          .found = fmt::format("it is for CUDA {}, but NVRTC is of CUDA {}", driver,
                               number_in(compiler)),
          .advice = fmt::format("Install a newer driver, or build hiptune with CUDA {}.", driver)});
}

bool examine_compiler(Session& session, Options options, CompilerKind kind, const Report& report) {
  const bool is_needed = kind == CompilerKind::runtime;
  const Target& target = session.target();
  Finding finding{
      .verdict = is_needed ? Verdict::fault : Verdict::note,
      .subject = is_needed ? "run-time compiler" : "offline compiler",
      .advice = is_needed ? advice_for_compiler(target)
                          : fmt::format("Only files that the run-time compiler refuses need it. "
                                        "Install {}, or name it in HIPTUNE_OFFLINE_COMPILER.",
                                        target.backend == Backend::amd ? "hipcc" : "nvcc")};
  options.compiler = kind;
  try {
    const Results results = session.check(probe_problem(), options);
    const Trial& trial = results.trials.at(0);
    const bool knows = trial.status == Status::ok;
    if (is_needed) examine_driver_version(target, results.run.compiler, report);
    if (knows) finding.verdict = Verdict::ok;
    finding.found = fmt::format("{} {}", compiler_version(results.run.compiler),
                                knows ? "knows this chip" : "says: " + trial.message);
  } catch (const Error& error) {
    finding.found = one_line(error.what());
  }
  report(finding);
  return finding.verdict == Verdict::ok;
}

Trial compile_probe(Session& session, Options options, const std::string& source) {
  Problem problem("probe", "probe.hip");
  problem.definition().source_text = source;
  problem.launch({.kernel = "probe", .block = {1}, .grid = {1}});
  options.compiler = CompilerKind::runtime;
  return session.check(problem, options).trials.at(0);
}

void examine_headers(Session& session, const Options& options, const Report& report) {
  const Trial trial = compile_probe(
      session, options, "#include <cuda_fp16.h>\n__global__ void probe() { __float2half(1); }");
  const bool has_them = trial.status == Status::ok;
  report({.verdict = has_them ? Verdict::ok : Verdict::note,
          .subject = "the vendor's headers",
          .found = has_them ? "cuda_fp16.h is found" : trial.message,
          .advice = has_them ? "" : std::string(split(trimmed(trial.log), '\n').back())});
  if (session.target().backend != Backend::amd) return;
  const bool is_lean =
      compile_probe(session, options,
                    "#ifndef HIPTUNE_LEAN_HEADER\n#error\n#endif\n__global__ void probe() {}")
          .status == Status::ok;
  report({.subject = "hiprtc's own header",
          .found = is_lean ? "only the needed part is parsed" : "all of it is parsed"});
}

/// Returns whether hiptune's own kernel ran rightly.
bool examine_first_run(Session& session, Options options, const Report& report) {
  options.sizes = {{"n", 4096}};
  options.budget = 1;
  options.timing = {.cache = CacheState::warm, .warmup = 0, .iters = 1};
  options.compare = true;
  Finding first{.verdict = Verdict::fault,
                .subject = "a first kernel",
                .advice =
                    "The driver must be as new as the compiler. See `sudo dmesg` for its messages, "
                    "and attach the file of `hiptune "
                    "doctor --test` to a report."};
  std::optional<Trial> vendor;
  try {
    const Results results = session.tune(Problem::load("xaxpy"), options);
    if (results.winner()) first.verdict = Verdict::ok;
    first.found = results.winner() ? "it gives right results" : results.trials.at(0).message;
    vendor = results.final_round.vendor;
  } catch (const Error& error) {
    first.found = one_line(error.what());
  }
  report(first);
  if (vendor) {
    const std::string library(session.target().capabilities().blas_library);
    report({.verdict = vendor->status == Status::ok ? Verdict::ok : Verdict::note,
            .subject = library,
            .found =
                vendor->status == Status::ok ? "it gives right results" : one_line(vendor->message),
            .advice = fmt::format("Only --compare needs it. Install {} from the same release.",
                                  library)});
  }
  return first.verdict == Verdict::ok;
}

}  // namespace

Problem probe_problem() {
  const std::string file = "src/cli/doctor/embedded/probes.json";
  return Problem::parse(embedded_files().at(file), {.file = file, .is_embedded = true});
}

bool examine_toolchain(Session& session, const Options& options, const Report& report) {
  if (!examine_backends(report) || !session.target(options.stop).is_gpu()) return false;
  if (!examine_compiler(session, options, CompilerKind::runtime, report)) return false;
  examine_compiler(session, options, CompilerKind::offline, report);
  examine_headers(session, options, report);
  return examine_first_run(session, options, report);
}

}  // namespace hiptune::doctor
