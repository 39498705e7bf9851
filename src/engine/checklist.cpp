#include "engine/checklist.hpp"

#include "problem/json_place.hpp"
#include "support/error.hpp"

namespace hiptune {
namespace {

constexpr int kChecklistFormat = 1;

}  // namespace

Checklist::Checklist(Path path, std::string series, bool fresh)
    : path_(std::move(path)), series_(std::move(series)) {
  require_writable(path_);
  if (fresh) remove();
  if (!std::filesystem::exists(path_)) return;
  const Json json = parse_json(read_text(path_, kMiB), path_.string());
  const JsonPlace file(json, path_);
  file.require_format(kChecklistFormat);
  if (file.at("series").text() != series_) return;
  for (const auto& [run, texts] : file.at("finished").members()) {
    for (const JsonPlace& text : texts.items()) finished_[run].push_back(text.text());
  }
}

std::optional<Checklist::Texts> Checklist::find(const std::string& run) const {
  const auto found = finished_.find(run);
  return found == finished_.end() ? std::nullopt : std::optional(found->second);
}

void Checklist::tick(const std::string& run, Texts texts) {
  finished_[run] = std::move(texts);
  replace_file(
      path_,
      json_text({{"format", kChecklistFormat}, {"series", series_}, {"finished", finished_}}, 2));
}

void Checklist::remove() const { std::filesystem::remove(path_); }

}  // namespace hiptune
