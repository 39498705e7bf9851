#include "problem/formats/file_chain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/compiler_options.hpp"
#include "problem/formats/problem_file.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// Calls `change` with each text that these keys lead to, through any lists on the way. Values of
/// the wrong type stay for the reader to refuse.
void change_texts(Json& json, std::span<const std::string_view> keys,
                  const std::function<std::string(const std::string&)>& change) {
  if (json.is_array()) {
    for (Json& item : json) change_texts(item, keys, change);
  } else if (keys.empty()) {
    if (json.is_string()) json = change(json.get<std::string>());
  } else if (const std::string key(keys.front()); json.contains(key)) {
    change_texts(json[key], keys.subspan(1), change);
  }
}

void prefix_paths(Json& file, const Path& folder) {
  const auto in_folder = [&](const std::string& path) { return (folder / path).string(); };
  for (const char* keys : {"source", "include_paths", "compile_commands", "reference.source",
                           "arguments.fill.file", "arguments.expected.file"})
    change_texts(file, split(keys, '.'), in_folder);
  for (const char* keys : {"compiler_options", "compiler_options.option"}) {
    change_texts(file, split(keys, '.'), [&](const std::string& text) {
      std::vector<std::string> options = split_options(text);
      for (std::string& option : options) {
        if (option.starts_with("-I"))
          option = "-I" + in_folder(std::string(trimmed(std::string_view(option).substr(2))));
      }
      return fmt::format("{}", fmt::join(options, " "));
    });
  }
}

/// Gives the same path for all names of one file.
Path identity_of(const Path& path, bool is_embedded) {
  std::error_code unreadable;
  const Path canonical = is_embedded ? Path() : std::filesystem::canonical(path, unreadable);
  return canonical.empty() ? path.lexically_normal() : canonical;
}

std::string text_of_base(const Path& path, bool is_embedded, const JsonPlace& extends) {
  if (is_embedded) {
    const auto found = embedded_files().find(path.lexically_normal().string());
    if (found == embedded_files().end()) extends.fail("no such file is built in");
    return std::string(found->second);
  }
  try {
    return read_text(path, 4 * kMiB);
  } catch (const InputError& error) {
    extends.fail(error.what());
  }
}

/// A new name goes before the next one that the same file replaces, so that a replaced definition
/// can use new ones. Other new names go to the end.
void merge_by_name(NamedPlaces& merged, const NamedPlaces& changes) {
  NamedPlaces added;
  std::vector<std::string> replaced;
  for (const auto& change : changes) {
    const auto old = std::ranges::find(merged, change.first, &NamedPlaces::value_type::first);
    // A name that one file has twice stays twice, for validate() to refuse.
    if (old == merged.end() || std::ranges::count(replaced, change.first) > 0) {
      added.push_back(change);
    } else if (change.second.json().is_null()) {
      merged.erase(old);
    } else {
      *old = change;
      merged.insert(old, added.begin(), added.end());
      added.clear();
      replaced.push_back(change.first);
    }
  }
  merged.insert(merged.end(), added.begin(), added.end());
}

}  // namespace

FileChain::FileChain(const JsonPlace& file, const ProblemOrigin& origin) : files_{file} {
  std::vector<Path> identities{identity_of(origin.file, origin.is_embedded)};
  std::string route = origin.file;
  Path folder;
  while (const std::optional<JsonPlace> extends = files_.front().find("extends")) {
    const Path relative = folder / extends->text();
    const Path path = origin.file.parent_path() / relative;
    route += " -> " + path.string();
    identities.push_back(identity_of(path, origin.is_embedded));
    if (std::ranges::count(identities, identities.back()) > 1)
      extends->fail("the files form a cycle: " + one_line(route));
    Json& base = bases_.emplace_back(
        parse_json(text_of_base(path, origin.is_embedded, *extends), path.string()));
    files_.emplace(files_.begin(), base, path.string())->require_format(kProblemFormat);
    folder = relative.parent_path();
    if (!folder.empty()) prefix_paths(base, folder);
  }
}

bool FileChain::has(const std::string& key) const { return last_with(key).json().contains(key); }

const JsonPlace& FileChain::last_with(const std::string& key) const {
  const auto found = std::find_if(files_.rbegin(), files_.rend(),
                                  [&](const JsonPlace& file) { return file.json().contains(key); });
  return found == files_.rend() ? files_.back() : *found;
}

std::vector<JsonPlace> FileChain::values(const std::string& key) const {
  std::vector<JsonPlace> values;
  for (const JsonPlace& file : files_) {
    if (const std::optional<JsonPlace> value = file.find(key)) {
      values.push_back(*value);
    } else if (file.json().contains(key)) {
      values.clear();
    }
  }
  return values;
}

std::vector<JsonPlace> FileChain::items(const std::string& key) const {
  std::vector<JsonPlace> items;
  for (const JsonPlace& list : values(key)) {
    for (const JsonPlace& item : list.items()) items.push_back(item);
  }
  return items;
}

NamedPlaces FileChain::members(const std::string& key) const {
  NamedPlaces members;
  for (const JsonPlace& object : values(key)) merge_by_name(members, object.members());
  return members;
}

NamedPlaces FileChain::named_items(const std::string& key) const {
  NamedPlaces items;
  for (const JsonPlace& list : values(key)) {
    NamedPlaces own;
    for (const JsonPlace& item : list.items()) {
      // An item with no name replaces none, so its reader will come to refuse it.
      const std::optional<JsonPlace> name = item.find("name");
      own.emplace_back(name ? name->text() : item.where(), item);
    }
    merge_by_name(items, own);
  }
  return items;
}

}  // namespace hiptune
