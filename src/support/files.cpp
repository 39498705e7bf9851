// The functions of files.hpp that write.
#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <random>

#include "support/descriptor.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

namespace fs = std::filesystem;

/// A link stays a link: it is the file behind it that is replaced.
Path behind_links(const Path& path) {
  std::error_code error;
  const Path target = fs::weakly_canonical(path, error);
  return error ? path : target;
}

Path temporary_beside(const Path& path) {
  std::random_device random;
  return fmt::format("{}.{:x}{:x}.tmp", path.string(), random(), random());
}

Descriptor create(const Path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

std::string cannot_write(std::string_view what) {
  return fmt::format("cannot write {}: {}", what, std::strerror(errno));
}

/// Gives a new file the mode and, as far as this user may, the group and owner of an existing one.
/// Some file systems have none of these, which must not keep their users from writing.
void take_over_access(int descriptor, const Path& existing) {
  struct stat status {};
  if (::stat(existing.c_str(), &status) != 0) return;
  std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
  std::ignore = ::fchown(descriptor, status.st_uid, static_cast<gid_t>(-1));
  ::fchmod(descriptor, status.st_mode & ALLPERMS);
}

}  // namespace

void write_all(int descriptor, std::string_view bytes, std::string_view what) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw Error(cannot_write(what));
    bytes.remove_prefix(count);
  }
}

void replace_file(const Path& path, std::string_view bytes, Durability durability) {
  const Path target = behind_links(path);
  const Path temporary = temporary_beside(target);
  try {
    const Descriptor file = create(temporary);
    if (!file) throw Error(cannot_write(path.string()));
    take_over_access(file.get(), target);
    write_all(file.get(), bytes, path.string());
    if ((durability == Durability::survives_power_loss && ::fsync(file.get()) != 0) ||
        ::rename(temporary.c_str(), target.c_str()) != 0) {
      throw Error(cannot_write(path.string()));
    }
  } catch (const Error&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

void require_writable(const Path& path) {
  std::error_code error;
  if (!path.has_filename() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    throw InputError(fmt::format("cannot write {}: it is not a regular file", path.string()));
  }
  const Path temporary = temporary_beside(behind_links(path));
  if (!create(temporary)) throw InputError(cannot_write(path.string()));
  ::unlink(temporary.c_str());
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "hiptune-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw Error(cannot_write(name));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace hiptune
