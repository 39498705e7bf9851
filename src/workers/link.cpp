#include "workers/link.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cstring>

#include "support/installation.hpp"
#include "support/subprocess.hpp"
#include "workers/channel.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kKeptOutput = 4096;
constexpr double kExitSeconds = 2;

Path worker_program(const WorkerSpec& spec) {
  Path program = installation_folder() /
                 fmt::format("libexec/hiptune/hiptune-{}-{}", spec.role, name_of(spec.backend));
  if (!std::filesystem::exists(program)) {
    throw Error(
        fmt::format("not in this build: CMake found no {}", capabilities_of(spec.backend).toolkit));
  }
  return program;
}

Descriptor without_blocking(Descriptor descriptor) {
  if (::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK) != 0) {
    throw Error(fmt::format("fcntl: {}", std::strerror(errno)));
  }
  return descriptor;
}

SpawnOptions spawn_options(const WorkerSpec& spec, const Path& scratch, int socket, int output) {
  SpawnOptions options{{worker_program(spec)},
                       spec.environment,
                       {{output, STDOUT_FILENO}, {output, STDERR_FILENO}, {socket, kWorkerSocket}},
                       true};
  options.command.insert(options.command.end(), spec.arguments.begin(), spec.arguments.end());
  for (const char* name : {"TMPDIR=", "HIPTUNE_SCRATCH="})
    options.environment.push_back(name + scratch.string());
  // Launches that block would wait for the gate, and comgr's own cache would hide compile times.
  for (const char* name : {"HIP_LAUNCH_BLOCKING", "CUDA_LAUNCH_BLOCKING", "AMD_SERIALIZE_KERNEL",
                           "AMD_SERIALIZE_COPY", "AMD_COMGR_CACHE"})
    options.environment.push_back(fmt::format("{}=0", name));
  // Under MPS, one client's fault ends all others. A client that finds no daemon goes without it.
  options.environment.push_back("CUDA_MPS_PIPE_DIRECTORY=" + (scratch / "no-mps").string());
  return options;
}

struct Ends {
  Ends() {
    std::array<int, 2> pair{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()) != 0) {
      throw Error(fmt::format("no socket for a worker: {}", std::strerror(errno)));
    }
    ours = Descriptor(pair[0]);
    theirs = Descriptor(pair[1]);
  }

  Descriptor ours;
  Descriptor theirs;
  Pipe output;
};

class ProcessLink : public Link {
 public:
  /// `start` makes the process from the worker's ends.
  template <class Start>
  ProcessLink(Ends ends, const Start& start)
      : channel_(without_blocking(std::move(ends.ours))),
        output_pipe_(without_blocking(std::move(ends.output.reader))),
        process_(start(std::move(ends.theirs), ends.output.writer.get())) {}

  void send(std::string message) override { channel_.send(std::move(message)); }

  std::optional<std::string> receive() override {
    channel_.flush();
    std::optional<std::string> message = channel_.receive();
    if (!message) read_output();
    return message;
  }

  std::optional<Loss> loss() override {
    if (!killed_ && !channel_.closed()) return std::nullopt;
    const int status = process_.end(killed_ ? 0 : kExitSeconds);
    read_output();
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return Loss{false, signal == SIGKILL || signal == SIGTERM || signal == SIGINT,
                describe_exit(status), output_};
  }

  std::uint64_t traffic() const override { return channel_.traffic(); }

  void kill() override {
    killed_ = true;
    process_.kill();
  }

  void dismiss() override {
    ::shutdown(channel_.descriptor(), SHUT_WR);
    process_.end(kExitSeconds);
  }

  void add_to(Watch& watch) const override {
    const short events = channel_.has_unsent() ? POLLIN | POLLOUT : POLLIN;
    watch.descriptors.push_back({channel_.descriptor(), events, 0});
    watch.descriptors.push_back({output_pipe_.get(), POLLIN, 0});
  }

 private:
  void read_output() {
    // One read per call, so that a kernel that prints without end still meets its deadline.
    std::array<char, 1 << 16> chunk;
    const ssize_t count = ::read(output_pipe_.get(), chunk.data(), chunk.size());
    if (count == 0) output_pipe_ = Descriptor();
    if (count <= 0) return;
    output_.append(chunk.data(), count);
    if (output_.size() > kKeptOutput) output_.erase(0, output_.size() - kKeptOutput);
  }

  Channel channel_;
  Descriptor output_pipe_;
  std::string output_;
  Subprocess process_;
  bool killed_ = false;
};

}  // namespace

void Watch::wait() {
  const timespec limit{0, static_cast<long>(1e9 * std::max(seconds, 0.0))};
  if (::ppoll(descriptors.data(), descriptors.size(), &limit, nullptr) < 0 && errno != EINTR)
    throw Error(fmt::format("poll: {}", std::strerror(errno)));
}

std::unique_ptr<Link> start_process(const WorkerSpec& spec, const Path& scratch) {
  return std::make_unique<ProcessLink>(Ends(), [&](Descriptor socket, int output) {
    return Subprocess(spawn_options(spec, scratch, socket.get(), output));
  });
}

std::unique_ptr<Link> fork_process(const std::function<int()>& fork,
                                   const std::function<int(Descriptor)>& serve) {
  return std::make_unique<ProcessLink>(Ends(), [&](Descriptor socket, int output) {
    const int child = fork();
    if (child < 0) throw Error(fmt::format("fork: {}", std::strerror(errno)));
    // Both sides set the group, so that neither has to wait for the other.
    ::setpgid(child, child);
    if (child > 0) return Subprocess(child);
    // The child shares the application's files and buffers, so it must not unwind or flush them.
    try {
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(output, stream);
      std::_Exit(serve(std::move(socket)));
    } catch (...) {
      std::_Exit(EXIT_FAILURE);
    }
  });
}

}  // namespace hiptune
