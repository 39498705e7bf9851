#include "workers/protocol.hpp"

#include "workers/serialization.hpp"

namespace hiptune {

/// Everywhere but in a DataDelivery, a Data travels as its hash alone.
template <class Archive>
std::string save_minimal(const Archive& /*archive*/, const Data& data) {
  return data.hash();
}

template <class Archive>
void load_minimal(const Archive& /*archive*/, Data& data, const std::string& hash) {
  data = Data::known_as(hash);
}

template <class Archive>
void save(Archive& archive, const DataDelivery& delivery) {
  // Write the bytes as cereal writes a string, so that a large buffer is not copied into one.
  const std::string_view bytes = delivery.data.bytes();
  archive(delivery.forget, cereal::make_size_tag(cereal::size_type{bytes.size()}),
          cereal::binary_data(bytes.data(), bytes.size()));
}

template <class Archive>
void load(Archive& archive, DataDelivery& delivery) {
  cereal::size_type size = 0;
  archive(delivery.forget, cereal::make_size_tag(size));
  auto bytes = filled_with<std::string>(size);
  archive(cereal::binary_data(bytes.data(), bytes.size()));
  delivery.data = Data(std::move(bytes));
}

HIPTUNE_ARCHIVE(Message, body, spans)
HIPTUNE_ARCHIVE(Span, activity, start_ns, end_ns)
HIPTUNE_ARCHIVE(Target, backend, name, architecture, wave_size, compute_units,
                max_threads_per_block, max_shared_bytes, memory_bytes, last_level_cache_bytes,
                clock_mhz, driver, address, uuid)
HIPTUNE_ARCHIVE(Hello, devices, compiler)
HIPTUNE_ARCHIVE(Failure, cause, message)
HIPTUNE_ARCHIVE(Teardown, wants_reply)

HIPTUNE_ARCHIVE(Code, source, kernels, variables, options, include_paths, includes_libraries,
                begins_with_libraries, includes_other_files)
HIPTUNE_ARCHIVE(CompileRequest, code, architecture, wave_size, sanitize, compiler)
HIPTUNE_ARCHIVE(Resources, registers, spills, shared_bytes, occupancy)
HIPTUNE_ARCHIVE(CompiledKernel, name, symbol, resources, max_threads)
HIPTUNE_ARCHIVE(ExternalArgument, buffer, bytes, scratch_bytes_per_block)
HIPTUNE_ARCHIVE(KernelInterface, arguments, threads_per_block, shared_bytes, blocks_per_cluster,
                cooperative, coarse_rounding, has_atomics, intermediate_rounding)
HIPTUNE_ARCHIVE(Program, code, kernels, blas, variables, interface)
HIPTUNE_ARCHIVE(CompileResult, program, log, milliseconds, cached, included_files, compiler)

HIPTUNE_ARCHIVE(Tolerance, relative, absolute, terms, accumulator, guessed_terms, mean_square)
HIPTUNE_ARCHIVE(Fill, low, high, step, first)
HIPTUNE_ARCHIVE(View, region, offset, shape, strides, overlaps)
HIPTUNE_ARCHIVE(BufferSpec, name, type, count, role, tolerance, fills, content, expected, scales,
                seed, takes_any_data, any_order, content_is_on_device, is_on_loan, is_compared,
                may_be_output, view, pointers, pointer_targets)
HIPTUNE_ARCHIVE(TensorMap, shape, stride_bytes, box, swizzle_bytes)
HIPTUNE_ARCHIVE(TextureSpec, width, height, channels, pitch)
HIPTUNE_ARCHIVE(ArgumentSpec, kind, name, bytes, buffer, map, texture, parts, offset, displacement)
HIPTUNE_ARCHIVE(LaunchSpec, kernel, grid, block, shared_bytes, arguments, cooperative, cluster,
                timed, zeroed)
HIPTUNE_ARCHIVE(VariableSpec, variable, buffer)
HIPTUNE_ARCHIVE(Workload, own_buffers, launches, variables, refusal, is_of_other_call)
HIPTUNE_ARCHIVE(TestCase, label, buffers, reference, callback, callback_copies)
HIPTUNE_ARCHIVE(TimingMethod, timer, cache, statistic, warmup, iters, iters_inner)
HIPTUNE_ARCHIVE(EvaluatorSetup, device, target, method, utilities, reference, cases, untimed,
                reference_is_baseline, is_of_call, data_seed, dropped, energy, is_external,
                turn_file)

HIPTUNE_ARCHIVE(HostRequest, kind, name, offset, bytes, content)
HIPTUNE_ARCHIVE(Energy, joules_per_launch, watts)
HIPTUNE_ARCHIVE(Timing, time, low, high, samples, energy)
HIPTUNE_ARCHIVE(SetupReply, reference, warnings, reference_writes_nothing, elements_written)
HIPTUNE_ARCHIVE(Candidate, program, workloads)
HIPTUNE_ARCHIVE(MeasureRequest, kind, candidates, best_ms, copy_bytes, audits, race_seconds,
                audit_when)
HIPTUNE_ARCHIVE(Step, candidate, test_case, launches, data, timing)
HIPTUNE_ARCHIVE(BufferAccuracy, name, relative, absolute, typical, largest_error)
HIPTUNE_ARCHIVE(Verification, buffers, data_sets, dropped)
HIPTUNE_ARCHIVE(Measurement, status, message, timing, log, audited, fails_only_on_wider_data,
                verification)
HIPTUNE_ARCHIVE(MeasureReply, measurements, copy_rate, copy_failure)

namespace {

void add_data(std::vector<BufferSpec>& buffers, std::vector<Data*>& all) {
  for (BufferSpec& buffer : buffers) {
    for (Data* data : {&buffer.content, &buffer.expected, &buffer.scales, &buffer.pointers}) {
      if (*data) all.push_back(data);
    }
  }
}

}  // namespace

std::vector<Data*> data_in(EvaluatorSetup& setup) {
  std::vector<Data*> all;
  for (TestCase& test : setup.cases) {
    add_data(test.buffers, all);
    add_data(test.reference.own_buffers, all);
  }
  return all;
}

std::vector<Data*> data_in(MeasureRequest& request) {
  std::vector<Data*> all;
  for (Candidate& candidate : request.candidates) {
    for (std::optional<Workload>& workload : candidate.workloads) {
      if (workload) add_data(workload->own_buffers, all);
    }
  }
  return all;
}

std::string encode(const Message& message) {
  constexpr std::size_t kRoomForTheRest = 1 << 16;
  const auto* delivery = std::get_if<DataDelivery>(&message.body);
  return to_bytes(message, delivery ? delivery->data.bytes().size() + kRoomForTheRest : 0);
}

Message decode(std::string_view bytes) { return from_bytes<Message>(bytes); }

}  // namespace hiptune
