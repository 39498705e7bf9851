// Finds a problem by its name or its path.
#include <algorithm>

#include "builtin/host_tuners.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

std::vector<std::string> built_in_tuners() {
  std::vector<std::string> names;
  for (const auto& file : embedded_files()) {
    if (Path(file.first).parent_path() == "tuners") names.push_back(Path(file.first).stem());
  }
  return names;
}

std::vector<Tuner> built_in_host_tuners() { return {spmv_tuner(), tensor_transpose_tuner()}; }

Problem Problem::load(const std::string& name_or_path) {
  constexpr std::size_t kMaxFileBytes = 4 * kMiB;
  const std::string built_in = "tuners/" + name_or_path + ".json";
  if (const auto file = embedded_files().find(built_in); file != embedded_files().end()) {
    Problem problem = parse(file->second, {.file = built_in, .is_embedded = true});
    // The built-in tuners pad some results, and have parameters that only some devices read.
    problem.definition().warns = false;
    problem.definition().records = installation_folder() / "share/hiptune/database.json";
    return problem;
  }
  std::vector<std::string> known = built_in_tuners();
  for (const Tuner& tuner : built_in_host_tuners()) {
    if (tuner.name == name_or_path) return tuner.make({});
    known.push_back(tuner.name);
  }
  std::error_code unreadable;
  if (is_identifier(name_or_path) && !std::filesystem::exists(name_or_path, unreadable))
    throw InputError(unknown_name("tuner or file", name_or_path, known));
  return parse(read_text(name_or_path, kMaxFileBytes), {.file = name_or_path});
}

}  // namespace hiptune
