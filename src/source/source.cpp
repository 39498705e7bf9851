#include "source/source.hpp"

#include <algorithm>
#include <ranges>

#include "source/excerpt.hpp"
#include "source/host_code.hpp"
#include "source/source_file.hpp"
#include "source/tokens.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

std::vector<std::string> unread_in(const std::string& text, std::vector<std::string> parameters) {
  if (parameters.empty()) return parameters;
  const std::string device_code = without_host_code(text, HostCodeKind::certain);
  const std::vector<std::string_view> tokens = tokens_of(device_code);
  std::erase_if(parameters, [&](const std::string& name) { return may_read_value(tokens, name); });
  return parameters;
}

}  // namespace

Source load_source(const Path& path, Storage storage, const SourceOptions& options,
                   const std::optional<std::string>& text) {
  const std::string plain = with_plain_lines(text.value_or(""));
  const SourceFile root{path.lexically_normal(), storage, text ? &plain : nullptr};
  Source source;
  if (storage == Storage::embedded) {
    make_runtime_form(root, options, source);
    source.offline = source.runtime;
    return source;
  }
  source.is_adapted = true;
  source.offline = offline_form(root, options);
  for (const auto* folders : {&options.include_paths, &options.system_include_paths}) {
    for (const Path& folder : *folders)
      source.include_paths.push_back(std::filesystem::absolute(folder / ".").lexically_normal());
  }
  if (!text) source.include_paths.push_back(std::filesystem::absolute(root.path).parent_path());
  try {
    make_runtime_form(root, options, source);
  } catch (const InputError& error) {
    source.runtime = {};
    source.runtime_fault = error.what();
  }
  for (const Path& header : options.forced_includes | std::views::reverse) {
    for (SourceText* form : {&source.runtime, &source.offline})
      form->library_includes.insert(0, fmt::format("#include \"{}\"\n", header.string()));
    source.includes_unknown_headers = true;
  }
  if (source.runtime_fault.empty() && !source.includes_unknown_headers)
    source.unread_parameters = unread_in(source.runtime.text, options.parameters);
  source.runtime.text = without_host_code(std::move(source.runtime.text));
  if (!options.excerpt_roots.empty()) cut_to_excerpt(source, options.excerpt_roots);
  const std::vector<std::string_view> tokens = tokens_of(source.whole_text());
  for (const Tokens parameter : template_parameters_of(tokens)) {
    const std::string_view name = declared_name(parameter);
    if (std::ranges::count(options.parameters, name) > 0)
      source.template_parameters.emplace_back(name);
  }
  return source;
}

}  // namespace hiptune
