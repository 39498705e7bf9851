#include "support/file_lock.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "support/messages.hpp"

namespace hiptune {
namespace {

/// A lock lasts as long as any process has its descriptor, so a forked child lets go of them all.
struct OpenLocks {
  static OpenLocks& all() {
    static auto* const locks = [] {
      ::pthread_atfork([] { all().mutex.lock(); }, [] { all().mutex.unlock(); }, release_in_child);
      return new OpenLocks;
    }();
    return *locks;
  }

  static void release_in_child() {
    // Each number stays in use, since its owner will still close it.
    const Descriptor nothing(::open("/", O_PATH | O_CLOEXEC));
    for (const int descriptor : all().descriptors) ::dup3(nothing.get(), descriptor, O_CLOEXEC);
    all().mutex.unlock();
  }

  std::mutex mutex;
  std::set<int> descriptors;
};

}  // namespace

FileLock::FileLock(const Path& file, const std::function<void()>& while_waiting) {
  std::error_code unreachable;
  const Path real = std::filesystem::weakly_canonical(file, unreachable);
  path_ = (unreachable ? file : real).string() + ".lock";
  while (!try_lock(!while_waiting)) {
    if (!while_waiting) continue;
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool FileLock::try_lock(bool waits) {
  {
    const std::scoped_lock lock(OpenLocks::all().mutex);
    lock_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_)
      throw Error(fmt::format("cannot lock {}: {}", path_.string(), std::strerror(errno)));
    OpenLocks::all().descriptors.insert(lock_.get());
  }
  const int failure = ::flock(lock_.get(), waits ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  struct stat held {};
  struct stat named {};
  // The one before us removes its file, and we may have been waiting for that.
  if (failure == 0 && ::fstat(lock_.get(), &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
      named.st_ino == held.st_ino)
    return true;
  close();
  if (failure == 0 || failure == EWOULDBLOCK || failure == EINTR) return false;
  throw Error(fmt::format("cannot lock {}: {}", path_.string(), std::strerror(failure)));
}

void FileLock::close() {
  const std::scoped_lock lock(OpenLocks::all().mutex);
  OpenLocks::all().descriptors.erase(lock_.get());
  lock_ = Descriptor();
}

FileLock::~FileLock() {
  if (::getpid() == owner_) ::unlink(path_.c_str());
  close();
}

}  // namespace hiptune
