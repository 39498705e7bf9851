#include "workers/server.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace hiptune {
namespace {

pid_t coordinator = 0;
const char* scratch_folder = nullptr;

/// The signal also comes when only the thread that started the worker has ended. A worker leads its
/// own process group, which also holds any compiler that it started.
void end_group_if_orphaned(int /*signal*/) {
  if (::getppid() == coordinator) return;
  if (scratch_folder != nullptr) ::rmdir(scratch_folder);
  ::kill(-::getpid(), SIGKILL);
}

}  // namespace

Server::Server(Descriptor socket) : channel_(std::move(socket)) {
  coordinator = ::getppid();
  scratch_folder = std::getenv("HIPTUNE_SCRATCH");
  std::signal(SIGHUP, end_group_if_orphaned);
  ::prctl(PR_SET_PDEATHSIG, SIGHUP);
  ::fcntl(channel_.descriptor(), F_SETFD, FD_CLOEXEC);
  // Faults are routine here, and a dump of a process with a GPU's memory mapped takes minutes.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
}

void yield_to_measuring() {
  constexpr int kNiceness = 5;
  ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + kNiceness);
}

Body Server::ask(Body question) {
  send(std::move(question));
  const std::optional<std::string> answer = channel_.receive();
  if (!answer) throw Error("the coordinator hung up");
  return decode(*answer).body;
}

int Server::serve(const std::function<Hello()>& greet,
                  const std::function<std::optional<Body>(Body)>& answer) {
  try {
    send(greet());
    while (const std::optional<std::string> request = channel_.receive()) {
      if (std::optional<Body> reply = answer(decode(*request).body)) send(std::move(*reply));
    }
    return 0;
  } catch (const InputError& error) {
    send(Failure{Failure::Cause::input, error.what()});
  } catch (const std::exception& error) {
    send(Failure{Failure::Cause::tool, error.what()});
  }
  return 1;
}

}  // namespace hiptune
