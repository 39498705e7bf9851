#include "launcher/capture.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "hiptune/shapes.hpp"
#include "support/file_lock.hpp"

namespace hiptune {
namespace {

namespace fs = std::filesystem;

/// The captured problem lies in another folder, and a built-in source lies in none.
void relocate_sources(ProblemDefinition& problem, const ValidatedProblem& validated,
                      const Path& folder) {
  const auto make_absolute = [&](Path& path) {
    if (!path.empty())
      path = fs::absolute(validated.origin.file.parent_path() / path).lexically_normal();
  };
  const auto relocate = [&](Path& path, const Source& source) {
    if (!validated.origin.is_embedded) return make_absolute(path);
    path = path.filename();
    replace_file(folder / path, source.whole_text());
  };
  relocate(problem.source, validated.kernel_source);
  if (problem.reference && problem.reference->source)
    relocate(*problem.reference->source, validated.source_of_reference());
  std::ranges::for_each(problem.include_paths, make_absolute);
  make_absolute(problem.compile_commands);
}

}  // namespace

std::optional<Capture> Capture::from_environment() {
  const char* const folder = std::getenv("HIPTUNE_CAPTURE");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  const char* const data = std::getenv("HIPTUNE_CAPTURE_DATA");
  Capture capture;
  capture.folder_ = fs::absolute(folder);
  capture.with_data_ = data != nullptr && *data != '\0' && std::string_view(data) != "0";
  if (std::error_code error; !fs::create_directories(capture.folder_, error) && error)
    throw InputError(fmt::format("HIPTUNE_CAPTURE: cannot make {}: {}", folder, error.message()));
  return capture;
}

Path Capture::stem_of(const Instance& instance) const {
  return folder_ / fmt::format("{}_{}", instance.problem().name, instance.precision().name);
}

void Capture::note_shape(const Instance& instance) const {
  if (instance.sizes().empty()) return;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [name, size] : instance.sizes()) {
    names.push_back(name);
    values.push_back(size.display());
  }
  const std::string header = fmt::format("{}\n", fmt::join(names, ","));
  const std::string row = fmt::format("{}\n", fmt::join(values, ","));
  const Path file = stem_of(instance).string() + "_shapes.csv";
  const FileLock lock(file);
  std::string text = fs::exists(file) ? read_text(file, 16 * kMiB) : header;
  if (!text.starts_with(header)) {
    throw InputError(fmt::format("HIPTUNE_CAPTURE: {} has other columns than {}; move it away",
                                 file.string(), trimmed(header)));
  }
  if (!text.ends_with('\n')) text += '\n';
  if (text.find('\n' + row) == std::string::npos) replace_file(file, text + row);
}

bool Capture::wants_data(const Instance& instance) const {
  // No problem file can hold an array's shape.
  return with_data_ && !instance.problem().has_arrays() &&
         !fs::exists(stem_of(instance) / "problem.json");
}

void Capture::write_launch(const Instance& instance, ProblemDefinition given,
                           const std::map<std::string, Data>& contents) const {
  if (given.host.prepare || given.host.derive) {
    throw InputError(fmt::format(
        "HIPTUNE_CAPTURE_DATA: {} has host functions, which no problem file can hold", given.name));
  }
  const Path folder = stem_of(instance);
  const FileLock lock(folder);
  if (!wants_data(instance)) return;
  fs::create_directories(folder);
  relocate_sources(given, instance.problem(), folder);
  given.origin = {};
  given.sizes = instance.sizes();
  // The data suits only these sizes and this precision.
  given.cpu_sizes.clear();
  given.also_check.clear();
  if (!given.precisions.empty()) given.precisions = {instance.precision()};
  const Scope scalars = extended({}, instance.constant_scalars());
  for (Argument& argument : given.arguments) {
    if (auto* scalar = std::get_if<ScalarArgument>(&argument.kind);
        scalar != nullptr && scalars.contains(argument.name))
      scalar->value = Expression::constant(scalars.at(argument.name));
    auto* buffer = std::get_if<BufferArgument>(&argument.kind);
    if (buffer == nullptr) continue;
    buffer->expected.reset();
    if (!contents.contains(argument.name)) continue;
    const std::string file = fmt::format("argument_{}.bin", &argument - given.arguments.data());
    replace_file(folder / file, contents.at(argument.name).bytes());
    buffer->fills.clear();
    buffer->content = DataFile{file};
  }
  replace_file(folder / "problem.json", Problem(std::move(given)).file_text());
}

}  // namespace hiptune
