#include "engine/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/interrupt.hpp"
#include "support/installation.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kKeptOutput = 4096;
constexpr double kLongestWaitSeconds = 0.1;
constexpr double kStartSeconds = 120;
constexpr double kExitSeconds = 2;

Path worker_program(const WorkerSpec& spec) {
  Path program = installation_folder() /
                 fmt::format("libexec/hiptune/hiptune-{}-{}", spec.role, name_of(spec.backend));
  if (!std::filesystem::exists(program)) {
    throw Error("not in this build: CMake found no {}",
                spec.backend == Backend::amd ? "HIP" : "CUDA toolkit");
  }
  return program;
}

Descriptor without_blocking(Descriptor descriptor) {
  if (::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK) != 0) {
    throw Error("fcntl: {}", std::strerror(errno));
  }
  return descriptor;
}

SpawnOptions spawn_options(const WorkerSpec& spec, const Path& scratch, int socket, int output) {
  SpawnOptions options{{worker_program(spec)},
                       spec.environment,
                       {{output, STDOUT_FILENO}, {output, STDERR_FILENO}, {socket, kWorkerSocket}},
                       true};
  options.command.insert(options.command.end(), spec.arguments.begin(), spec.arguments.end());
  options.environment.push_back("TMPDIR=" + scratch.string());
  return options;
}

}  // namespace

struct Worker::Ends {
  Ends() {
    std::array<int, 2> pair{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()) != 0) {
      throw Error("no socket for a worker: {}", std::strerror(errno));
    }
    ours = Descriptor(pair[0]);
    theirs = Descriptor(pair[1]);
  }

  Descriptor ours;
  Descriptor theirs;
  Pipe output;
};

Worker::Worker(const WorkerSpec& spec, Workplace& workplace, int track)
    : Worker(spec, workplace, track, Ends()) {}

Worker::Worker(const WorkerSpec& spec, Workplace& workplace, int track, Ends ends)
    : trace_(workplace.trace),
      track_(track),
      channel_(without_blocking(std::move(ends.ours))),
      output_pipe_(without_blocking(std::move(ends.output.reader))),
      process_(spawn_options(spec, workplace.scratch.path(), ends.theirs.get(),
                             ends.output.writer.get())) {
  expect_within(kStartSeconds);
}

void Worker::expect_within(std::optional<double> seconds) {
  since_ = Clock::now();
  limit_s_ = seconds;
}

void Worker::read_output() {
  // One read at a time, so that a kernel that prints without end still meets its deadline.
  std::array<char, 1 << 16> chunk;
  const ssize_t count = ::read(output_pipe_.get(), chunk.data(), chunk.size());
  if (count == 0) output_pipe_ = Descriptor();
  if (count <= 0) return;
  output_.append(chunk.data(), count);
  if (output_.size() > kKeptOutput) output_.erase(0, output_.size() - kKeptOutput);
}

Loss Worker::end(bool timed_out) {
  const int status = process_.end(timed_out ? 0 : kExitSeconds);
  read_output();
  if (timed_out) return {true, false, fmt::format("took more than {:.3g} s", *limit_s_), output_};
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {false, signal == SIGKILL || signal == SIGTERM || signal == SIGINT, describe_exit(status),
          output_};
}

std::optional<Worker::Event> Worker::next_event() {
  // Read first: a coordinator that was held up must not take its own delay for the worker's.
  const bool late = limit_s_ && seconds_since(since_) > *limit_s_;
  channel_.flush();
  if (std::optional<Message> message = channel_.receive()) {
    for (const Span& span : message->spans) trace_.record(span, track_);
    return std::move(message->body);
  }
  if (channel_.closed() || late) return end(!channel_.closed());
  return std::nullopt;
}

void Worker::dismiss() {
  ::shutdown(channel_.descriptor(), SHUT_WR);
  process_.end(kExitSeconds);
}

void Worker::wait_for_any(const std::vector<Worker*>& workers) {
  std::vector<pollfd> watched;
  double seconds = kLongestWaitSeconds;
  for (const Worker* worker : workers) {
    const short events = worker->channel_.has_unsent() ? POLLIN | POLLOUT : POLLIN;
    watched.push_back({worker->channel_.descriptor(), events, 0});
    watched.push_back({worker->output_pipe_.get(), POLLIN, 0});
    if (worker->limit_s_) {
      seconds = std::clamp(*worker->limit_s_ - seconds_since(worker->since_), 0.0, seconds);
    }
  }
  if (::poll(watched.data(), watched.size(), static_cast<int>(std::ceil(1e3 * seconds))) < 0 &&
      errno != EINTR) {
    throw Error("poll: {}", std::strerror(errno));
  }
  throw_if_interrupted();
  for (std::size_t i = 0; i < workers.size(); ++i) {
    if (watched[2 * i + 1].revents != 0) workers[i]->read_output();
  }
}

Hello Worker::await_hello() {
  std::optional<Event> event;
  while (!(event = next_event())) wait_for_any({this});
  expect_within(std::nullopt);
  if (const auto* loss = std::get_if<Loss>(&*event)) {
    // The loader's message begins with the worker's path, which helps no one.
    const std::string_view output = loss->output;
    const std::size_t cause = std::min(output.find("error while loading"), output.size());
    throw Error("{}", cause < output.size()
                          ? one_line(output.substr(cause))
                          : fmt::format("its worker {} {}", loss->how, one_line(output)));
  }
  Body& body = std::get<Body>(*event);
  if (const auto* failure = std::get_if<Failure>(&body)) throw Error("{}", failure->message);
  return std::get<Hello>(std::move(body));
}

}  // namespace hiptune
