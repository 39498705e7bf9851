#include "measure/utility_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "source/source.hpp"

namespace hiptune {
namespace {

constexpr std::uint64_t kBlock = hiptune_measure::kBlock;
constexpr std::uint64_t kThreadsPerUnit = 2048;
constexpr std::uint64_t kPartBytes = std::max(sizeof(Summary), sizeof(Differences));
constexpr std::uint64_t kWordBytes = 16;
/// A read of the host's memory takes a microsecond or two, so the gate holds for 50 to 100 ms.
constexpr int kGatePolls = 50'000;

int component_code(const Elements& elements) {
  return static_cast<int>(component_of(elements.type));
}

/// Joins the innermost axes that have no gaps, and takes the widest word that they allow.
ViewLayout layout_of(const Elements& dense, Address first, const View& view) {
  const auto element = static_cast<std::int64_t>(bytes_of(dense.type));
  std::int64_t run = view.shape.empty() ? static_cast<std::int64_t>(dense.bytes()) : element;
  int axes = static_cast<int>(view.shape.size());
  while (axes > 0 && view.strides[axes - 1] * element == run) run *= view.shape[--axes];
  ViewLayout layout{.axes = axes + 1};
  std::int64_t all_bits = run | reinterpret_cast<std::intptr_t>(first);
  for (int axis = 0; axis < axes; ++axis) {
    layout.extents[axis] = view.shape[axis];
    layout.stride_bytes[axis] = view.strides[axis] * element;
    all_bits |= layout.stride_bytes[axis];
  }
  layout.word_bytes = all_bits % 16 == 0 ? 16 : all_bits % 4 == 0 ? 4 : 1;
  layout.extents[axes] = run / layout.word_bytes;
  layout.stride_bytes[axes] = layout.word_bytes;
  return layout;
}

}  // namespace

double mean_magnitude(const Summary& summary, std::uint64_t components) {
  if (summary.nonzero == 0) return 0;
  return summary.mean_magnitude *
         (static_cast<double>(components) / static_cast<double>(summary.nonzero));
}

double typical_magnitude(const Summary& summary, std::uint64_t components) {
  if (summary.nonzero == 0) return 0;
  // For sums of random terms, twice the geometric mean is about one standard deviation.
  return std::min(2 * std::exp2(summary.sum_of_logarithms / static_cast<double>(summary.nonzero)),
                  mean_magnitude(summary, components));
}

CompileRequest UtilityKernels::compile_request(const Target& target) {
  static const std::string kSource = embedded_source("src/measure/embedded/measure.hip");
  return {{kSource,
           {"fill", "invert_bytes", "find_change", "find_wrong", "measure_differences", "perturb",
            "summarise", "add_checksum", "flush_cache", "gate", "stretch", "copy_view"}},
          target.architecture,
          target.wave_size};
}

UtilityKernels::UtilityKernels(Device& device, const Target& target, const Program& program)
    : device_(device),
      program_{{}, program.kernels},
      module_(device.load(program.code)),
      // One fiber gets through the data faster than many.
      most_threads_(
          target.is_gpu() ? std::max<std::uint64_t>(1, target.compute_units * kThreadsPerUnit) : 1),
      scratch_(device.allocate((most_threads_ / kBlock + 1) * kPartBytes)) {}

template <class... Arguments>
void UtilityKernels::launch(const std::string& kernel, std::uint64_t threads,
                            Arguments... arguments) {
  threads = std::clamp<std::uint64_t>(threads, 1, most_threads_);
  const auto block = static_cast<std::int64_t>(std::min(threads, kBlock));
  device_.launch({module_->function(program_.kernel(kernel).symbol, 0),
                  {static_cast<std::int64_t>(threads) / block, 1, 1},
                  {block, 1, 1},
                  0,
                  {bytes_of_object(arguments)...}});
}

void UtilityKernels::fill(const Elements& elements, std::uint64_t seed, const Fill& fill) {
  if (elements.count == 0) return;
  const std::uint64_t width = is_complex(elements.type) ? 2 : 1;
  const std::uint64_t count = (elements.count - fill.first + fill.step - 1) / fill.step * width;
  launch("fill", count, elements.address + fill.first * bytes_of(elements.type), count,
         component_code(elements), width, fill.step * width, seed, fill.low, fill.high);
}

void UtilityKernels::perturb(const Elements& elements, const Perturbation& perturbation,
                             const Fill& domain) {
  launch("perturb", elements.components(), elements.address, elements.components(),
         component_code(elements), perturbation.seed, perturbation.step, perturbation.share,
         static_cast<int>(perturbation.towards_zero), domain.low, domain.high);
}

void UtilityKernels::stretch(const Elements& elements, std::uint64_t seed, const Fill& range) {
  const Summary given = summarise(elements, elements.address);
  const double width = given.greatest.value - given.least.value;
  if (width == 0) return fill(elements, seed, range);
  const double low = std::ceil(range.low);
  const double high = std::floor(std::nextafter(range.high, low));
  if (high - low < width) return;
  launch("stretch", elements.count, elements.address, elements.count, component_code(elements),
         given.least.value, (high - low) / width, low, high);
}

void UtilityKernels::copy_view(ViewLayout::Action action, const Elements& dense, Address first,
                               const View& view) {
  if (dense.count == 0) return;
  if (view.shape.empty() && action != ViewLayout::clear) {
    const bool gathers = action == ViewLayout::gather;
    return device_.copy(gathers ? dense.address : first, gathers ? first : dense.address,
                        dense.bytes());
  }
  const ViewLayout layout = layout_of(dense, first, view);
  const std::uint64_t words = dense.bytes() / layout.word_bytes;
  launch("copy_view", words, dense.address, first, words, layout, static_cast<int>(action));
}

void UtilityKernels::invert_bytes(Address to, Address from, std::uint64_t bytes) {
  launch("invert_bytes", bytes, to, from, bytes);
}

void UtilityKernels::find_change(Address now, Address before, std::uint64_t bytes,
                                 std::uint64_t skip_begin, std::uint64_t skip_end,
                                 Address findings) {
  launch("find_change", (bytes - (skip_end - skip_begin)) / kWordBytes, now, before,
         bytes / kWordBytes, skip_begin, skip_end, findings);
}

void UtilityKernels::find_wrong(const Comparison& comparison, Address findings) {
  launch("find_wrong", comparison.count, comparison, findings);
}

void UtilityKernels::flush_cache(Address zeros, std::uint64_t bytes) {
  launch("flush_cache", bytes / kWordBytes, zeros, bytes / kWordBytes);
}

void UtilityKernels::gate(const HostFlag& open) { launch("gate", 1, open.address(), kGatePolls); }

template <class Part, class... Arguments>
Part UtilityKernels::reduce(const std::string& kernel, std::uint64_t components,
                            Arguments... arguments) {
  constexpr std::uint64_t kComponentsPerBlock = 8 * kBlock;
  const std::uint64_t threads =
      std::min(most_threads_, (components / kComponentsPerBlock + 1) * kBlock);
  launch(kernel, threads, arguments..., scratch_->address());
  std::vector<Part> parts((threads + kBlock - 1) / kBlock);
  device_.download(parts.data(), scratch_->address(), parts.size() * sizeof(Part));
  Part whole{};
  for (const Part& part : parts) whole.join(part);
  return whole;
}

Differences UtilityKernels::differences(const Comparison& comparison, Address mirror,
                                        double least_bend) {
  return reduce<Differences>("measure_differences", comparison.count, comparison, mirror,
                             least_bend);
}

Summary UtilityKernels::summarise(const Elements& elements, Address start, bool of_change) {
  return reduce<Summary>("summarise", elements.components(), elements.address, start,
                         static_cast<int>(of_change), elements.components(),
                         component_code(elements), static_cast<int>(is_complex(elements.type)));
}

std::uint64_t UtilityKernels::checksum(Address data, std::uint64_t bytes) {
  constexpr std::uint64_t kFewestThreads = 32 * kBlock;
  std::uint64_t sum = 0;
  device_.set(scratch_->address(), 0, sizeof(sum));
  launch("add_checksum", std::max(kFewestThreads, bytes / 1024), data, bytes / sizeof(sum),
         scratch_->address());
  device_.download(&sum, scratch_->address(), sizeof(sum));
  return sum;
}

}  // namespace hiptune
