#pragma once

#include <functional>

#include "workers/channel.hpp"

namespace hiptune {

/// A worker's side of its socket.
class Server {
 public:
  /// Ties this process and its children to the coordinator's life.
  explicit Server(Descriptor socket = Descriptor(kWorkerSocket));

  SpanSink& spans() { return spans_; }
  void send(Body body) { channel_.send(encode({std::move(body), spans_.take()})); }
  /// Sends a question in the midst of a request, and waits for the answer.
  Body ask(Body question);

  /// Says hello, then answers requests until the coordinator hangs up. Returns the exit code.
  int serve(const std::function<Hello()>& greet,
            const std::function<std::optional<Body>(Body)>& answer);

 private:
  Channel channel_;
  SpanList spans_;
};

/// Lowers a compile worker's priority. The coordinator and the measuring worker are short of work
/// only if they wait for a core.
void yield_to_measuring();

}  // namespace hiptune
