#include "results/numbered_copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "results/results_file.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostCopies = 10;

std::map<std::uint64_t, Path> numbered_files(const Path& path) {
  const std::string prefix = path.filename().string() + '.';
  std::map<std::uint64_t, Path> files;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(path).parent_path())) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    std::uint32_t number = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    if (number > 0 && name == prefix + std::to_string(number)) files[number] = entry.path();
  }
  return files;
}

Path next_numbered_name(const Path& path) {
  const std::map<std::uint64_t, Path> files = numbered_files(path);
  return fmt::format("{}.{}", path.string(), files.empty() ? 1 : files.rbegin()->first + 1);
}

/// Results with no winner go first, so that no string of failures can push out a winner. The latest
/// copy always stays, since a message has just named it.
void remove_oldest_copies(const Path& path, FileKind kind) {
  std::vector<Path> copies;
  for (const auto& [number, file] : numbered_files(path)) {
    if (is_of_kind(file, kind)) copies.insert(copies.begin(), file);
  }
  if (copies.size() <= kMostCopies) return;
  const Path latest = copies.front();
  if (kind == FileKind::results) {
    std::ranges::stable_partition(copies, [](const Path& file) {
      return head_of(file).find("\"best_parameters\"") != std::string::npos;
    });
  }
  for (std::size_t i = kMostCopies; i < copies.size(); ++i) {
    // A copy that someone else owns, and that must therefore stay, does no harm.
    if (std::error_code ignored; copies[i] != latest) fs::remove(copies[i], ignored);
  }
}

std::optional<Results> readable_results(const Path& path) {
  try {
    return read_results(path);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Returns whether the later run resumed the earlier one, and so has all of its measurements.
bool supersedes(const Results& later, const Results& earlier) {
  if (earlier.stop_reason != StopReason::interrupted && earlier.stop_reason != StopReason::failed)
    return false;
  const auto measurement_of = [](const Trial& trial) {
    return std::tuple(describe(trial.parameters), trial.status, trial.time_ms());
  };
  std::set<std::invoke_result_t<decltype(measurement_of), Trial>> measurements;
  for (const Trial& trial : later.trials) measurements.insert(measurement_of(trial));
  return std::ranges::all_of(earlier.trials, [&](const Trial& trial) {
    return measurements.contains(measurement_of(trial));
  });
}

/// A winner of another source, size or device must not pass for the answer to the later run.
bool winner_still_holds(const Results& earlier, const Results& later) {
  const std::optional<Trial> winner = earlier.winner();
  if (!winner || later.run.problem_hash.empty() ||
      earlier.run.problem_hash != later.run.problem_hash ||
      earlier.run.target.name != later.run.target.name ||
      earlier.run.target.wave_size != later.run.target.wave_size)
    return false;
  return std::ranges::count(later.trials, winner->parameters, &Trial::parameters) == 0;
}

}  // namespace

Path keep_numbered_copy(const Path& path, FileKind kind) {
  Path copy = next_numbered_name(path);
  replace_file(copy, read_bytes(path, SIZE_MAX));
  fs::permissions(copy, fs::status(path).permissions());
  remove_oldest_copies(path, kind);
  return copy;
}

void store_results(const Path& path, Results& results) {
  Path file = path;
  if (fs::exists(path) && !fs::is_empty(path)) {
    const std::optional<Results> earlier = readable_results(path);
    if (earlier && !results.best() && winner_still_holds(*earlier, results)) {
      file = next_numbered_name(path);
      results.earlier_file = path;
    } else if (!earlier || !supersedes(results, *earlier)) {
      results.earlier_file = keep_numbered_copy(path, FileKind::results);
    }
  }
  overwrite_with_results(file, results);
  results.file = file;
  if (file != path) remove_oldest_copies(path, FileKind::results);
}

}  // namespace hiptune
