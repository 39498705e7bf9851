#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hiptune {

/// Collects replacements of parts of a text, which must outlive it. The parts must not overlap.
class TextEdits {
 public:
  explicit TextEdits(std::string_view text) : text_(text) {}

  /// `part` points into the text. An empty part makes an insertion.
  void replace(std::string_view part, std::string replacement) {
    edits_[{part.data() - text_.data(), part.size()}] = std::move(replacement);
  }

  std::string result() const {
    std::string edited;
    std::size_t copied = 0;
    for (const auto& [part, replacement] : edits_) {
      edited.append(text_.substr(copied, part.first - copied)).append(replacement);
      copied = part.first + part.second;
    }
    return edited.append(text_.substr(copied));
  }

 private:
  std::string_view text_;
  /// The key is a part's offset and length.
  std::map<std::pair<std::size_t, std::size_t>, std::string> edits_;
};

}  // namespace hiptune
