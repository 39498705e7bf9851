#include "workers/compile_cache.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/hash.hpp"
#include "workers/protocol.hpp"

namespace hiptune {
namespace {

namespace fs = std::filesystem;

/// Each subfolder keeps to its share of the size, so that trimming never reads the whole cache.
constexpr std::uint64_t kShards = 256;
constexpr std::string_view kExtension = ".hiptune-code";

void trim(const Path& shard, std::uint64_t bytes) {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, Path>> files;
  for (const fs::directory_entry& file : fs::directory_iterator(shard)) {
    if (file.path().extension() != kExtension) continue;
    files.emplace_back(file.last_write_time(), file.file_size(), file.path());
  }
  std::sort(files.rbegin(), files.rend());
  std::uint64_t kept = 0;
  for (const auto& [used_at, size, path] : files) {
    if (kept + size > bytes) {
      fs::remove(path);
    } else {
      kept += size;
    }
  }
}

/// Returns what decides, besides the request, which file an #include finds.
std::string search_path_of(const Code& code) {
  if (!code.includes_other_files) return {};
  std::string places = fs::current_path();
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (const char* value = std::getenv(name)) places += fmt::format("\n{}={}", name, value);
  }
  return places;
}

class CachingCompiler : public Compiler {
 public:
  CachingCompiler(std::unique_ptr<Compiler> compiler, Path folder, std::uint64_t bytes)
      : compiler_(std::move(compiler)),
        identity_(compiler_->identity()),
        folder_(std::move(folder)),
        shard_bytes_(bytes / kShards) {}

  std::string identity() const override { return identity_; }

  CompileResult compile(const CompileRequest& request) override {
    const std::string key = content_hash(HIPTUNE_VERSION + identity_ +
                                         search_path_of(request.code) + encode({request, {}}));
    const Path path = folder_ / key.substr(0, 2) / (key + std::string(kExtension));
    if (std::optional<CompileResult> kept = load(path)) return std::move(*kept);
    CompileResult result = compiler_->compile(request);
    if (result.program && result.included_files) store(path, result);
    return result;
  }

 private:
  std::optional<CompileResult> load(const Path& path) const {
    try {
      const std::string file = read_bytes(path, shard_bytes_);
      const std::size_t newline = file.find('\n');
      const std::string_view content = std::string_view(file).substr(newline + 1);
      if (file.substr(0, newline) != content_hash(content)) return std::nullopt;
      auto result = std::get<CompileResult>(decode(content).body);
      if (!are_unchanged(result.included_files.value())) return std::nullopt;
      result.cached = true;
      std::error_code read_only;
      fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
      return result;
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

  void store(const Path& path, const CompileResult& result) const {
    try {
      const std::string content = encode({result, {}});
      fs::create_directories(path.parent_path());
      replace_file(path, content_hash(content) + '\n' + content, Durability::survives_kill);
      trim(path.parent_path(), shard_bytes_);
    } catch (const std::exception&) {
      // A full or read-only cache only costs a compile next time.
    }
  }

  std::unique_ptr<Compiler> compiler_;
  std::string identity_;
  Path folder_;
  std::uint64_t shard_bytes_;
};

}  // namespace

std::unique_ptr<Compiler> with_cache(std::unique_ptr<Compiler> compiler, Path folder,
                                     std::uint64_t bytes) {
  return std::make_unique<CachingCompiler>(std::move(compiler), std::move(folder), bytes);
}

}  // namespace hiptune
