#include "engine/relay.hpp"

#include <map>

#include "engine/envelope.hpp"
#include "engine/interrupt.hpp"
#include "engine/protocol.hpp"

namespace hiptune {
namespace {

class Relay {
 public:
  Relay(Fabric& fabric, const LinkMaker& make_link) : fabric_(fabric), make_link_(make_link) {}

  void run() {
    // A signal mostly comes to all ranks, and rank 0 needs a moment to save.
    constexpr double kGraceSeconds = 10;
    report({Envelope::Kind::greeting, 0, json_text(this_site())});
    for (Clock::time_point calm_at = Clock::now();;) {
      while (std::optional<Fabric::Parcel> parcel = fabric_.receive()) {
        Envelope order = Envelope::opened(std::move(parcel->bytes));
        if (order.kind == Envelope::Kind::quit) return;
        obey(std::move(order));
      }
      Watch watch{{}, kFabricPollSeconds};
      std::erase_if(links_,
                    [&](const auto& entry) { return !pass_on(entry.first, *entry.second); });
      for (const auto& [worker, link] : links_) link->add_to(watch);
      watch.wait();
      if (!is_interrupted()) calm_at = Clock::now();
      if (seconds_since(calm_at) > kGraceSeconds) throw Interrupted();
    }
  }

 private:
  void report(Envelope envelope) { fabric_.send(0, std::move(envelope).sealed()); }

  void start(const Envelope& order) {
    try {
      links_[order.worker] =
          make_link_(Json::parse(order.content).get<WorkerSpec>(), scratch_.path());
    } catch (const Error& error) {
      report({Envelope::Kind::message, order.worker,
              encode({Failure{Failure::Cause::tool, error.what()}, {}})});
    }
  }

  void obey(Envelope order) {
    if (order.kind == Envelope::Kind::start) return start(order);
    const auto link = links_.find(order.worker);
    if (link == links_.end()) return;
    if (order.kind == Envelope::Kind::message) link->second->send(std::move(order.content));
    if (order.kind == Envelope::Kind::kill) link->second->kill();
    if (order.kind == Envelope::Kind::release) links_.erase(link);
  }

  /// Returns whether the worker lives.
  bool pass_on(std::int64_t worker, Link& link) {
    while (std::optional<std::string> message = link.receive())
      report({Envelope::Kind::message, worker, std::move(*message)});
    const std::optional<Loss> loss = link.loss();
    if (loss) report({Envelope::Kind::loss, worker, json_text(*loss)});
    return !loss;
  }

  Fabric& fabric_;
  const LinkMaker& make_link_;
  ScratchFolder scratch_;
  std::map<std::int64_t, std::unique_ptr<Link>> links_;
};

}  // namespace

void relay(Fabric& fabric, const LinkMaker& make_link) {
  Relay(fabric, make_link).run();
  fabric.finish();
}

}  // namespace hiptune
