#include "support/file_kinds.hpp"

#include <array>

#include <fmt/format.h>

#include <fstream>

#include "support/hash.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::array<std::string_view, 7> kKindNames{
    "a results file", "a journal",          "a trace",
    "a report",       "an exported header", "an unedited source with a winner's values",
    "a patch"};

constexpr std::string_view kSourceMark = "// Written by `hiptune apply`";

bool is_unedited_source(const Path& path, std::string_view head) {
  if (!head.starts_with(kSourceMark)) return false;
  const std::string text = with_plain_lines(read_bytes(path, SIZE_MAX));
  return text == as_applied_source(text.substr(text.find('\n') + 1));
}

}  // namespace

std::string as_applied_source(const std::string& text) {
  return fmt::format("{} ({:.12}).\n{}", kSourceMark, content_hash(with_plain_lines(text)), text);
}

std::string head_of(const Path& path) {
  constexpr std::size_t kHeadBytes = 8192;
  std::string head(kHeadBytes, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), kHeadBytes).gcount());
  return std::string(trimmed(without_byte_order_mark(head)));
}

bool is_of_kind(const Path& path, FileKind kind) {
  const std::string head = head_of(path);
  const auto has = [&](std::string_view part) { return head.find(part) != std::string::npos; };
  switch (kind) {
    case FileKind::results:
      // The second key is near the top where a tool has sorted the keys.
      return head.starts_with('{') && (has("\"kernel_family\"") || has("\"clblast_device_name\""));
    case FileKind::journal:
      return head.starts_with('{') && has("\"fingerprint\"");
    case FileKind::trace:
      return head.starts_with("TIMING:") || (head.starts_with('[') && has("\"coordinator\""));
    case FileKind::report:
      // Another tuner's T4 holds measurements that nothing could bring back, so only ours counts.
      return head.starts_with("# Tuning results") || head.starts_with("% Written by hiptune") ||
             head.starts_with("kernel,precision,device") ||
             (head.starts_with("<!DOCTYPE html>") && has("<title>hiptune report")) ||
             head.starts_with(
                 R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results")");
    case FileKind::applied_source:
      return is_unedited_source(path, head);
    case FileKind::patch:
      return head.starts_with(kPatchMark);
    case FileKind::header:
      break;
  }
  return head.starts_with("// Tuned parameters, written by");
}

void require_kind(const Path& path, FileKind kind) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || std::filesystem::is_empty(path, error) ||
      is_of_kind(path, kind))
    return;
  throw InputError(
      fmt::format("{} exists, is not {} of hiptune's, and would be overwritten; remove it, or "
                  "choose another name",
                  path.string(), kKindNames.at(static_cast<std::size_t>(kind))));
}

}  // namespace hiptune
