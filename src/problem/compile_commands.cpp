#include "problem/compile_commands.hpp"

#include <algorithm>
#include <deque>

#include "expression/json_place.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using CommandWords = std::deque<std::string>;

/// Splits as a POSIX shell does, and expands nothing.
CommandWords shell_words(std::string_view command, const JsonPlace& entry) {
  CommandWords words(1);
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    const bool escapes =
        c == '\\' && i + 1 < command.size() && quote != '\'' &&
        (quote == 0 || std::string_view("\"\\$`\n").find(command[i + 1]) != std::string_view::npos);
    if (escapes) {
      if (command[++i] != '\n') words.back() += command[i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) entry.fail("the command has a quote that is never closed");
  std::erase(words, "");
  return words;
}

/// nvcc takes a list as a flag's value, whose commas a backslash or double quotes can hide.
std::vector<std::string> items_of(std::string_view value, bool is_nvcc) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < value.size(); ++i) {
    is_quoted = is_quoted != (value[i] == '"');
    if (is_nvcc && value.substr(i, 2) == "\\,") {
      items.back() += value[++i];
    } else if (is_nvcc && value[i] == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += value[i];
    }
  }
  return items;
}

/// Takes the first flag off if it is one of `names`, and returns its value. That follows the name
/// after a space or a '=', or at once where the name has a single dash.
std::optional<std::string> take_value(CommandWords& words, std::string_view names) {
  for (const std::string_view name : split(names, ' ')) {
    if (!words.front().starts_with(name)) continue;
    std::string value = words.front().substr(name.size());
    if (value.empty() && words.size() > 1) {
      words.pop_front();
      value = words.front();
    } else if (value.starts_with('=')) {
      value.erase(0, 1);
    } else if (name.starts_with("--")) {
      continue;
    }
    words.pop_front();
    return value;
  }
  return std::nullopt;
}

bool changes_device_code(std::string_view flag) {
  return std::ranges::any_of(
      split("-O -ffast-math -fno-fast-math -use_fast_math --use_fast_math -ffp-contract= "
            "-funsafe-math -ffinite-math -fgpu-flush-denormals -fno-hip-fp32 -munsafe-fp-atomics "
            "-mcumode --extra-device-vectorization --restrict",
            ' '),
      [&](std::string_view start) { return flag.starts_with(start); });
}

/// Takes the first flag off if it is one of nvcc's that have a value and bear on device code.
std::optional<std::string> take_nvcc_option(CommandWords& words) {
  for (const std::string_view name : split("std maxrregcount ftz prec-div prec-sqrt fmad", ' ')) {
    if (const auto value = take_value(words, fmt::format("--{0} -{0}", name)))
      return fmt::format("-{}={}", name, *value);
  }
  const auto value = take_value(words, "-Xptxas --ptxas-options");
  return value ? std::optional("--ptxas-options=" + *value) : std::nullopt;
}

BuildFlags flags_in(CommandWords words, const Path& folder, const JsonPlace& entry) {
  constexpr int kMostOptionFiles = 64;
  BuildFlags flags;
  int option_files = 0;
  const bool is_nvcc = std::ranges::any_of(
      words, [](const std::string& word) { return Path(word).filename() == "nvcc"; });
  while (!words.empty()) {
    if (take_value(words, "-Xcompiler --compiler-options -Xlinker -Xarch_host")) continue;
    if (const auto file = take_value(words, "--options-file -optf @")) {
      if (++option_files > kMostOptionFiles)
        entry.fail("its files of options name each other without end");
      const CommandWords more = shell_words(read_text(folder / *file, kMiB), entry);
      words.insert(words.begin(), more.begin(), more.end());
    } else if (const auto macro = take_value(words, "-D --define-macro")) {
      for (const std::string& one : items_of(*macro, is_nvcc)) flags.options.push_back("-D" + one);
    } else if (const auto unset = take_value(words, "-U --undefine-macro")) {
      for (const std::string& one : items_of(*unset, is_nvcc)) flags.options.push_back("-U" + one);
    } else if (const auto path = take_value(words, "-I -iquote --include-path")) {
      for (const std::string& one : items_of(*path, is_nvcc))
        flags.include_paths.push_back(folder / one);
    } else if (const auto system_path = take_value(words, "-isystem -idirafter --system-include")) {
      flags.system_include_paths.push_back(folder / *system_path);
    } else if (const auto header = take_value(words, "-include --pre-include")) {
      flags.forced_includes.push_back(folder / *header);
    } else if (const auto for_llvm = take_value(words, "-mllvm")) {
      flags.options.push_back("-mllvm " + *for_llvm);
    } else if (const auto option = take_nvcc_option(words)) {
      flags.options.push_back(*option);
    } else {
      if (changes_device_code(words.front())) flags.options.push_back(words.front());
      words.pop_front();
    }
  }
  return flags;
}

}  // namespace

namespace fs = std::filesystem;

std::map<Path, BuildFlags> read_build(const Path& compile_commands,
                                      const std::optional<Path>& only) {
  const Json json = parse_json(read_text(compile_commands, 256 * kMiB), compile_commands.string());
  std::map<Path, BuildFlags> units;
  for (const JsonPlace& entry : JsonPlace(json, compile_commands).items()) {
    const Path folder = fs::absolute(compile_commands).parent_path() / entry.at("directory").text();
    const Path source = fs::weakly_canonical(folder / entry.at("file").text());
    if (source != only.value_or(source) || units.contains(source)) continue;
    const std::optional<JsonPlace> arguments = entry.find("arguments");
    units[source] = flags_in(
        arguments ? arguments->as<CommandWords>() : shell_words(entry.at("command").text(), entry),
        folder, entry);
  }
  return units;
}

BuildFlags read_build_flags(const Path& compile_commands, const Path& source) {
  const Path wanted = fs::weakly_canonical(fs::absolute(source));
  for (auto& [path, flags] : read_build(compile_commands, wanted)) return std::move(flags);
  throw InputError(
      fmt::format("{} has no command for {}", compile_commands.string(), wanted.string()));
}

}  // namespace hiptune
