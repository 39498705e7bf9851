#include "record/program_run.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "support/clock.hpp"
#include "support/installation.hpp"
#include "support/json.hpp"
#include "support/messages.hpp"
#include "support/subprocess.hpp"

namespace hiptune::record {
namespace {

namespace fs = std::filesystem;

Path injected_library(std::string_view name) {
  return installation_folder() / "libexec/hiptune" / fmt::format("libhiptune_{}.so", name);
}

std::vector<std::string> environment_with(const Path& library, const Path& recording) {
  const auto with_inherited = [](const char* name, const std::string& own) {
    const char* const inherited = std::getenv(name);
    return fmt::format(
        "{}={}{}", name, own,
        inherited != nullptr && *inherited != '\0' ? std::string(":") + inherited : "");
  };
  std::vector<std::string> environment{fmt::format("{}={}", kFolderVariable, recording.string())};
  // The loader splits LD_PRELOAD at spaces, so it then gets a bare name, and the folder to look in.
  const bool has_space = library.string().find(' ') != std::string::npos;
  if (fs::exists(library))
    environment.push_back(with_inherited("LD_PRELOAD", has_space ? library.filename() : library));
  if (has_space) environment.push_back(with_inherited("LD_LIBRARY_PATH", library.parent_path()));
  return environment;
}

/// A process that is killed may leave its last line unfinished.
std::vector<nlohmann::json> json_lines_of(const Path& path) {
  std::vector<nlohmann::json> values;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (auto value = nlohmann::json::parse(line, nullptr, false); !value.is_discarded())
      values.push_back(std::move(value));
  }
  return values;
}

LaunchLog run_watched(const ProgramRunner& runner, SpawnOptions spawn,
                      std::optional<double> limit_s) {
  constexpr std::size_t kMostOutput = 256 * kMiB;
  const Path output = runner.recording / "output";
  Descriptor writer;
  Descriptor reader;
  if (runner.captures_output) {
    writer = Descriptor(::open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC,
                               S_IRUSR | S_IWUSR));
    // Each run must read the same, which only a file can give.
    reader = Descriptor(::open(fs::is_regular_file("/dev/stdin") ? "/dev/stdin" : "/dev/null",
                               O_RDONLY | O_CLOEXEC));
    spawn.descriptors = {
        {reader.get(), STDIN_FILENO}, {writer.get(), STDOUT_FILENO}, {writer.get(), STDERR_FILENO}};
    spawn.own_group = true;
  }
  spawn.default_signals = true;
  spawn.folder = runner.working_folder;
  spawn.environment.push_back("PWD=" + spawn.folder);
  Subprocess child(spawn);
  LaunchLog log;
  const Clock::time_point start = Clock::now();
  while (!log.was_ended && !child.exits_within(0.05))
    log.was_ended = runner.stop.stop_requested() || (limit_s && seconds_since(start) > *limit_s);
  const int status = child.end(runner.stop.stop_requested() ? 1 : 0);
  log.seconds = seconds_since(start);
  log.status = log.was_ended ? 0 : status;
  if (runner.captures_output) log.output = read_bytes(output, kMostOutput);
  return log;
}

}  // namespace

std::vector<RecordedKernel> LaunchLog::kernels() const {
  std::map<std::string, RecordedKernel> by_name;
  for (const LaunchTotal& total : totals) {
    RecordedKernel& kernel = by_name[KernelName(total.shape.symbol).function];
    kernel.launches += total.count;
    kernel.milliseconds += total.milliseconds;
  }
  // A program that crashes may not have reported the time of its last launches.
  for (const SavedLaunch& launch : launches)
    by_name.try_emplace(KernelName(launch.shape.symbol).function, RecordedKernel{.launches = 1});
  std::vector<RecordedKernel> all;
  for (auto& [name, kernel] : by_name) all.emplace_back(std::move(kernel)).name = name;
  std::ranges::stable_sort(all, std::greater(), &RecordedKernel::milliseconds);
  return all;
}

Path make_recording_folder(const Path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw InputError(
        fmt::format("{} exists and is not an empty folder; remove it, or choose another name",
                    folder.string()));
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  fs::create_directory(folder / "log");
  fs::create_directory(folder / "data");
  return fs::canonical(folder);
}

bool is_source_file(const Path& path) {
  static const std::set<Path> kExtensions{".cu", ".hip", ".cpp", ".cc", ".cxx", ".c"};
  std::error_code missing;
  return kExtensions.contains(path.extension()) && std::ranges::count(path, "CMakeFiles") == 0 &&
         fs::is_regular_file(path, missing);
}

std::string ProgramRunner::build() const {
  constexpr std::size_t kShownBytes = 4000;
  SpawnOptions spawn{{"sh", "-c", command.build},
                     environment_with(injected_library("watch_build"), recording)};
  // Standard output belongs to the program.
  spawn.descriptors = {{STDERR_FILENO, STDOUT_FILENO}};
  // A compile that a cache answers would go unseen.
  spawn.environment.emplace_back("CCACHE_DISABLE=1");
  const LaunchLog log = run_watched(*this, std::move(spawn), std::nullopt);
  if (log.was_ended) throw Interrupted();
  if (log.status != 0)
    throw Error(fmt::format(
        "the build `{}` {}\n{}", command.build, describe_exit(log.status),
        log.output.substr(log.output.size() - std::min(log.output.size(), kShownBytes))));
  Json entries = Json::array();
  std::set<Path> seen;
  for (nlohmann::json& entry : json_lines_of(recording / "log/commands")) {
    for (const std::string& word : entry.at("arguments").get<std::vector<std::string>>()) {
      const Path file = (entry.at("directory").get<std::string>() / Path(word)).lexically_normal();
      if (!is_source_file(file) || !seen.insert(file).second) continue;
      entry["file"] = file;
      entries.push_back(Json(entry));
    }
  }
  return json_text(entries, 1);
}

LaunchLog ProgramRunner::run(const RecorderSettings& settings) const {
  fs::remove_all(recording / "log");
  fs::create_directory(recording / "log");
  replace_file(recording / "log/settings", nlohmann::json(settings).dump(),
               Durability::survives_kill);
  SpawnOptions spawn{command.arguments,
                     environment_with(injected_library("record_amd"), recording)};
  spawn.environment.push_back("CUDA_INJECTION64_PATH=" +
                              injected_library("record_nvidia").string());
  LaunchLog log = run_watched(*this, std::move(spawn), command.run_limit_s);
  for (const Path& file : std::set<Path>(fs::directory_iterator(recording / "log"), {})) {
    if (file.extension() == ".launches")
      std::ranges::copy(json_lines_of(file), std::back_inserter(log.launches));
    if (file.extension() != ".totals") continue;
    for (const nlohmann::json& totals : json_lines_of(file))
      std::ranges::copy(totals, std::back_inserter(log.totals));
  }
  return log;
}

}  // namespace hiptune::record
