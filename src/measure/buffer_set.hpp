#pragma once

#include <list>
#include <optional>
#include <vector>

#include "measure/answer.hpp"
#include "measure/guarded_region.hpp"
#include "model/data_sets.hpp"

namespace hiptune {

/// A program on the device.
struct LoadedProgram {
  LoadedProgram(Device& device, const Program& program)
      : names{{}, program.kernels, {}, program.variables},
        module(program.blas ? device.load_blas(*program.blas) : device.load(program.code)) {}

  Program names;
  std::unique_ptr<Module> module;
};

/// What the outputs and workspaces hold when a kernel starts.
enum class Leftovers { poison, plausible_numbers, last_launch };

/// A reference runs on buffers that lie apart, so that its results do not depend on an overlap.
enum class Placement { as_in_call, apart };

/// Each result that is compared has its answer at the index of its buffer.
using Answers = std::map<std::size_t, Answer>;

struct Violation {
  std::string text;
  /// Set for wrong values in a result, and unset for a write to other memory.
  bool is_of_values = false;
  std::string buffer = {};
};

/// The buffers of one size, on which any configuration can be run and checked. Other data takes the
/// place of the usual at the same addresses.
class BufferSet {
 public:
  /// Inputs that were prepared for earlier configurations stay on the device, up to `spare_bytes`.
  BufferSet(UtilityKernels& utilities, const TestCase& test, std::uint64_t data_seed = 0,
            std::uint64_t spare_bytes = 0, const CallBack& call_back = {});

  std::vector<GuardedBuffer>& buffers() { return buffers_; }

  /// Uploads a buffer's content or result, with the present addresses of what it points to.
  void upload_with_pointers(Address to, const BufferSpec& spec, const Data& content);

  /// Makes this the data that the next start() puts in the buffers.
  void load(DataSet set);
  /// Must follow any other change to how the buffers start.
  void reconcile_starts();
  /// Gives the guards other numbers, or with 0 their usual ones, from the next start() on.
  void vary_guards(std::uint64_t variant);
  /// The calls are good until the next bind(), which may replace the workload's own buffers.
  std::vector<Call> bind(const LoadedProgram& program, const Workload& workload,
                         Placement placement = Placement::as_in_call);

  void start(Leftovers leftovers = Leftovers::poison);
  /// Restores what a kernel both reads and writes, and with `outputs_too` the outputs' poison.
  void restore_results(bool outputs_too);
  /// Must follow any other change to the buffers' elements before a launch.
  void place_views();
  /// Launches the calls of the last bind(), and collects and sorts the results.
  void run(const std::vector<Call>& calls);
  /// Sorts the results that may come in any order.
  void sort_results();
  /// Says what the last launches did wrong.
  std::optional<Violation> inspect(const Answers& answers, Leftovers leftovers = Leftovers::poison);

  /// Returns a checksum of the buffers' initial content.
  std::uint64_t checksum() const;

 private:
  void provide(const std::vector<BufferSpec>& own);
  /// Adds the memory that it allocates for the argument to `regions`.
  std::string bytes_of_argument(const ArgumentSpec& argument, std::vector<Region>& regions);
  std::string texture_over(const GuardedBuffer& buffer, TextureSpec texture);
  std::vector<GuardedBuffer*> all_buffers();
  const GuardedBuffer& buffer_named(const std::string& name);
  Call zeroing(const GuardedBuffer& buffer) const;
  Address address_of(const GuardedBuffer& buffer) const;

  UtilityKernels* utilities_;
  std::uint64_t data_seed_;
  DataSet loaded_ = DataSet::usual;
  std::vector<GuardedBuffer> buffers_;
  std::map<int, GuardedRegion> regions_;
  Placement placement_ = Placement::as_in_call;
  std::uint64_t guard_variant_ = 0;
  std::optional<std::string> stray_write_in_region_;
  std::list<GuardedBuffer> own_buffers_;
  /// The last used first.
  std::list<GuardedBuffer> spares_;
  std::uint64_t most_spare_bytes_;
  /// The calls of the last bind() use these.
  std::vector<std::unique_ptr<Allocation>> tables_and_copies_;
  std::vector<std::unique_ptr<Texture>> textures_;
  /// The variables of the last bind() that are results, each with its buffer.
  std::vector<std::pair<const GuardedBuffer*, Region>> written_variables_;
  std::unique_ptr<Allocation> findings_;
  std::size_t findings_capacity_ = 0;
};

}  // namespace hiptune
