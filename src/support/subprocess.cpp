#include "support/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "support/clock.hpp"

#include "support/messages.hpp"

namespace hiptune {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> with_inherited(const std::vector<std::string>& own) {
  std::vector<std::string> all = own;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (std::none_of(own.begin(), own.end(),
                     [&](std::string_view e) { return e.substr(0, e.find('=')) == name; })) {
      all.emplace_back(*entry);
    }
  }
  return all;
}

}  // namespace

Subprocess::Subprocess(const SpawnOptions& options) : own_group_(options.own_group) {
  std::vector<std::string> command = options.command;
  std::vector<std::string> environment = with_inherited(options.environment);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : options.descriptors) {
    ::posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  if (!options.folder.empty())
    ::posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t ignored;
  ::sigemptyset(&ignored);
  if (options.default_signals) {
    for (const int signal : {SIGPIPE, SIGXFSZ}) ::sigaddset(&ignored, signal);
  }
  ::posix_spawnattr_setsigdefault(&attributes, &ignored);
  ::posix_spawnattr_setflags(&attributes, own_group_ ? POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF
                                                     : POSIX_SPAWN_SETSIGDEF);
  const int error = ::posix_spawnp(&id_, command[0].c_str(), &actions, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(fmt::format("cannot start {}: {}", command[0], std::strerror(error)));
}

Subprocess::~Subprocess() { end(0); }

bool Subprocess::exits_within(double seconds) const {
  const Clock::time_point start = Clock::now();
  for (siginfo_t child{}; ::waitid(P_PID, id_, &child, WEXITED | WNOHANG | WNOWAIT) == 0;) {
    if (child.si_pid != 0) break;
    if (seconds_since(start) >= seconds) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

int Subprocess::end(double grace_s) {
  // A process that is stuck in a hung driver cannot die, and must not keep the results unsaved.
  constexpr double kDyingSeconds = 20;
  if (id_ == 0) return 0;
  exits_within(grace_s);
  kill();
  if (exits_within(kDyingSeconds)) return wait();
  id_ = 0;
  return SIGKILL;
}

void Subprocess::kill() const {
  if (id_ > 0) ::kill(own_group_ ? -id_ : id_, SIGKILL);
}

int Subprocess::wait() {
  int status = 0;
  while (id_ > 0 && ::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error(fmt::format("no pipe: {}", std::strerror(errno)));
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

CommandResult run_command(std::vector<std::string> command) {
  Pipe pipe;
  Subprocess child(
      {.command = std::move(command),
       .environment = {"LC_ALL=C"},
       .descriptors = {{pipe.writer.get(), STDOUT_FILENO}, {pipe.writer.get(), STDERR_FILENO}}});
  pipe.writer = Descriptor();
  CommandResult result;
  std::array<char, 4096> chunk;
  for (ssize_t count = 0; (count = ::read(pipe.reader.get(), chunk.data(), chunk.size())) > 0;) {
    result.output.append(chunk.data(), count);
  }
  result.status = child.wait();
  return result;
}

std::string describe_exit(int wait_status) {
  if (!WIFSIGNALED(wait_status))
    return fmt::format("exited with code {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status),
                     ::strsignal(WTERMSIG(wait_status)));
}

}  // namespace hiptune
