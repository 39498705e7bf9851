#include "sweep/progress_file.hpp"

#include "expression/json_place.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

constexpr int kProgressFormat = 1;

}  // namespace

ProgressFile::ProgressFile(Path path, std::string series, bool fresh)
    : path_(std::move(path)), series_(std::move(series)) {
  require_writable(path_);
  if (fresh) remove();
  if (!std::filesystem::exists(path_)) return;
  const Json json = parse_json(read_text(path_, kMiB), path_.string());
  const JsonPlace file(json, path_);
  file.require_format(kProgressFormat);
  if (file.at("series").text() != series_) return;
  for (const auto& [run, unused] : file.at("finished").members()) finished_.insert(run);
}

void ProgressFile::mark_finished(const std::string& run) {
  finished_.insert(run);
  // The format has a list of texts for each run. It stays empty, since the results file has it all.
  Json runs = Json::object();
  for (const std::string& name : finished_) runs[name] = Json::array();
  replace_file(
      path_, json_text({{"format", kProgressFormat}, {"series", series_}, {"finished", runs}}, 2));
}

void ProgressFile::remove() const { std::filesystem::remove(path_); }

}  // namespace hiptune
