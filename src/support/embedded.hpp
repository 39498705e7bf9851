#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hiptune {

/// The files of kernels/, tuners/ and the folders named embedded, by their path in the source tree.
/// The build generates this.
const std::map<std::string_view, std::string_view>& embedded_files();

/// An embedded file with each mark, in the order in which they stand, replaced by its text.
inline std::string filled_in(std::string_view file,
                             const std::vector<std::pair<std::string_view, std::string>>& marks) {
  std::string_view rest = embedded_files().at(file);
  std::string text;
  for (const auto& [mark, replacement] : marks) {
    const std::size_t at = rest.find(mark);
    text.append(rest.substr(0, at)).append(replacement);
    rest = rest.substr(at).substr(mark.size());
  }
  return text.append(rest);
}

}  // namespace hiptune
