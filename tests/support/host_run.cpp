#include "tests/support/host_run.hpp"

#include <doctest/doctest.h>

#include "backends/cpu/cpu_compiler.hpp"
#include "backends/cpu/cpu_device.hpp"
#include "measure/buffer_set.hpp"

namespace hiptune::testing {
namespace {

Program compiled(const CompileRequest& request) {
  CompileResult result = CpuCompiler().compile(request);
  REQUIRE_MESSAGE(result.program, result.log);
  return std::move(*result.program);
}

Numbers numbers_in(const GuardedBuffer& buffer) {
  const ElementType type = buffer.spec().type;
  const std::size_t size = bytes_of(component_of(type));
  const auto component = [&](std::size_t i) {
    return std::stod(
        format_component(type, {reinterpret_cast<const char*>(buffer.data()) + i * size, size}));
  };
  Numbers numbers;
  for (std::size_t i = 0; i < buffer.spec().count; ++i) {
    numbers.push_back(is_complex(type) ? Number(component(2 * i), component(2 * i + 1))
                                       : component(i));
  }
  return numbers;
}

}  // namespace

ReferenceRun run_reference(const Instance& instance) {
  static const Program utility_program =
      compiled(UtilityKernels::compile_request(instance.target()));
  const auto device = open_cpu_device();
  UtilityKernels utilities(*device, instance.target(), utility_program);
  const TestCase test = instance.test_cases().front();
  const LoadedProgram reference(*device, compiled(instance.reference_request({})));

  BufferSet buffer_set(utilities, test);
  ReferenceRun run;
  for (const GuardedBuffer& buffer : buffer_set.buffers())
    run.before[buffer.spec().name] = numbers_in(buffer);
  buffer_set.run(buffer_set.bind(reference, test.reference));
  CHECK_FALSE(buffer_set.inspect({}));
  for (const GuardedBuffer& buffer : buffer_set.buffers())
    run.after[buffer.spec().name] = numbers_in(buffer);
  return run;
}

}  // namespace hiptune::testing
