// A configuration's launches on one stream, made ready so that a call only fills in its arguments.
#pragma once

#include "backends/device.hpp"
#include "launcher/call_signature.hpp"
#include "launcher/compiled_choice.hpp"

namespace hiptune {

/// Returns the bytes that a workload's workspaces take together.
std::size_t workspace_bytes(const Workload& workload);

/// Returns whether binding or running it waits for the stream, which a capture forbids.
bool needs_uploads(const Workload& workload);

/// One thread at a time may use it. All that it is given must outlive it.
class BoundLaunches {
 public:
  BoundLaunches(const CompiledChoice& choice, Module& module, const CallSignature& signature,
                Device& device, Address workspace);
  BoundLaunches(const BoundLaunches&) = delete;
  BoundLaunches& operator=(const BoundLaunches&) = delete;
  ~BoundLaunches() = default;

  /// Queues the launches on the stream of `device`, which need not be the one that it was made for.
  void run(CallArguments arguments, Device& device);

 private:
  /// A place in the launches' bytes that follows one of the call's arguments.
  struct Patch {
    const ArgumentSpec* spec;
    char* to;
  };
  struct Input {
    std::vector<Patch> patches;
    /// The patches hold this already.
    std::optional<LaunchArgument> last;
  };
  struct PointerTable {
    std::string bytes;
    std::string uploaded;
    std::unique_ptr<Allocation> memory;
  };
  struct VariableCopy {
    Region variable;
    std::size_t place;
    std::size_t bytes;
  };

  void bind(const ArgumentSpec& spec, char* to, Device& device);
  static void write_buffer(const Patch& patch, Address data, ElementType type, Device& device);

  const CallSignature& signature_;
  std::map<std::string, std::pair<Address, ElementType>> own_buffers_;
  std::vector<std::unique_ptr<Allocation>> prepared_inputs_;
  /// Patches point into the elements of these two, which therefore must not move.
  std::deque<Call> calls_;
  std::deque<PointerTable> tables_;
  std::vector<Input> inputs_;
  std::vector<VariableCopy> variables_;
};

}  // namespace hiptune
