#include "engine/protocol.hpp"

#include <numeric>

#include "support/json.hpp"

namespace hiptune {

static void to_json(Json& json, const Data& data) { json = data.hash(); }
static void from_json(const Json& json, Data& data) { data = Data::known_as(json); }

HIPTUNE_JSON_MEMBERS(Supply, forget)
HIPTUNE_JSON_MEMBERS(Span, activity, start_ns, end_ns)
HIPTUNE_JSON_MEMBERS(Target, backend, name, architecture, wave_size, compute_units,
                     max_threads_per_block, max_shared_bytes, memory_bytes, last_level_cache_bytes,
                     clock_mhz, driver, address)
HIPTUNE_JSON_MEMBERS(Hello, devices, compiler)
HIPTUNE_JSON_MEMBERS(Failure, cause, message)

HIPTUNE_JSON_MEMBERS(Code, source, kernels, variables, options)
HIPTUNE_JSON_MEMBERS(CompileRequest, code, architecture, wave_size, sanitize)
HIPTUNE_JSON_MEMBERS(Resources, registers, spills, shared_bytes)
HIPTUNE_JSON_MEMBERS(CompiledKernel, name, symbol, resources)
HIPTUNE_JSON_MEMBERS(Program, code, kernels, blas, variables)
HIPTUNE_JSON_MEMBERS(CompileResult, program, log, milliseconds, cached)

HIPTUNE_JSON_MEMBERS(Tolerance, relative, absolute, mean_square)
HIPTUNE_JSON_MEMBERS(Fill, low, high, step)
HIPTUNE_JSON_MEMBERS(BufferSpec, name, type, count, role, tolerance, fills, content, expected,
                     scales)
HIPTUNE_JSON_MEMBERS(TensorMap, shape, stride_bytes, box, swizzle_bytes)
HIPTUNE_JSON_MEMBERS(ArgumentSpec, buffer, bytes, map)
HIPTUNE_JSON_MEMBERS(LaunchSpec, kernel, grid, block, shared_bytes, arguments)
HIPTUNE_JSON_MEMBERS(VariableSpec, variable, buffer)
HIPTUNE_JSON_MEMBERS(Workload, own_buffers, launches, variables)
HIPTUNE_JSON_MEMBERS(TestCase, label, buffers, reference)
HIPTUNE_JSON_MEMBERS(TimingMethod, timer, cache, statistic, warmup, iters, iters_inner)
HIPTUNE_JSON_MEMBERS(BenchSetup, device, target, method, toolkit, reference, cases, untimed)

HIPTUNE_JSON_MEMBERS(Timing, time, low, high, samples)
HIPTUNE_JSON_MEMBERS(Prepared, reference)
HIPTUNE_JSON_MEMBERS(Candidate, program, workloads)
HIPTUNE_JSON_MEMBERS(Measure, candidates, race, best_ms, copy_bytes)
HIPTUNE_JSON_MEMBERS(Step, candidate, test_case, launches)
HIPTUNE_JSON_MEMBERS(Measurement, status, message, timing, log)
HIPTUNE_JSON_MEMBERS(Measured, measurements, copy_rate)

namespace {

template <std::size_t kIndex = 0>
Body body_of(std::size_t index, const Json& json) {
  if constexpr (kIndex + 1 < std::variant_size_v<Body>) {
    if (index != kIndex) return body_of<kIndex + 1>(index, json);
  }
  return json.get<std::variant_alternative_t<kIndex, Body>>();
}

/// The parser takes a text one byte at a time, so long ones follow the message as they are. Each
/// leaves an empty binary in its place.
void move_out_long_texts(Json& json, std::vector<std::string>& texts) {
  constexpr std::size_t kLong = 256;
  if (json.is_structured()) {
    for (Json& item : json) move_out_long_texts(item, texts);
  } else if (json.is_string() && json.get_ref<std::string&>().size() >= kLong) {
    texts.push_back(std::move(json.get_ref<std::string&>()));
    json = Json::binary({});
  }
}

void move_in_long_texts(Json& json, const std::function<std::string()>& next_text) {
  if (json.is_binary()) json = next_text();
  if (!json.is_structured()) return;
  for (Json& item : json) move_in_long_texts(item, next_text);
}

void add_data(std::vector<BufferSpec>& buffers, std::vector<Data*>& all) {
  for (BufferSpec& buffer : buffers) {
    for (Data* data : {&buffer.content, &buffer.expected, &buffer.scales}) {
      if (*data) all.push_back(data);
    }
  }
}

}  // namespace

std::vector<Data*> data_in(BenchSetup& setup) {
  std::vector<Data*> all;
  for (TestCase& test : setup.cases) {
    add_data(test.buffers, all);
    add_data(test.reference.own_buffers, all);
  }
  return all;
}

std::vector<Data*> data_in(Measure& request) {
  std::vector<Data*> all;
  for (Candidate& candidate : request.candidates) {
    for (std::optional<Workload>& workload : candidate.workloads) {
      if (workload) add_data(workload->own_buffers, all);
    }
  }
  return all;
}

std::string encode(const Message& message) {
  Json json = Json::array({message.body.index(), message.spans});
  std::visit([&](const auto& body) { json.push_back(body); }, message.body);
  std::vector<std::string> texts;
  move_out_long_texts(json, texts);
  std::vector<std::string_view> tail(texts.begin(), texts.end());
  if (const auto* supply = std::get_if<Supply>(&message.body)) tail.push_back(supply->data.bytes());
  Json& lengths = json.emplace_back(Json::array());
  for (const std::string_view text : tail) lengths.push_back(text.size());
  std::string bytes;
  Json::to_msgpack(json, bytes);
  for (const std::string_view text : tail) bytes += text;
  return bytes;
}

Message decode(std::string_view bytes) {
  try {
    Json json = Json::from_msgpack(bytes, /*strict=*/false);
    const std::vector<std::size_t> lengths = json.at(3);
    std::string_view tail = bytes.substr(
        bytes.size() - std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}));
    std::size_t taken = 0;
    const auto next_text = [&] {
      std::string text(tail.substr(0, lengths.at(taken++)));
      tail.remove_prefix(text.size());
      return text;
    };
    move_in_long_texts(json.at(2), next_text);
    Message message{body_of(json.at(0), json.at(2)), json.at(1).get<std::vector<Span>>()};
    if (auto* supply = std::get_if<Supply>(&message.body)) supply->data = Data(next_text());
    return message;
  } catch (const Json::exception& error) {
    throw Error("a damaged message: {}", error.what());
  }
}

}  // namespace hiptune
