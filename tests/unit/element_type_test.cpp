#include "model/element_layout.hpp"

#include "backends/cpu/cpu_compiler.hpp"
#include "backends/cpu/cpu_device.hpp"
#include "measure/utility_kernels.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("the 8-bit floats have the values of the OCP formats") {
    CHECK(encode_scalar(ElementType::float8_e4m3, 448) == "\x7e");
    CHECK(encode_scalar(ElementType::float8_e4m3, -0x1p-9) == "\x81");
    CHECK(encode_scalar(ElementType::float8_e5m2, 57344) == "\x7b");
    CHECK(format_component(ElementType::float8_e4m3, "\x7f") == "nan");
    CHECK(format_component(ElementType::float8_e5m2, "\x7c") == "inf");
    CHECK_HAS(complaint_of([] { encode_scalar(ElementType::float8_e4m3, 480); }), "does not fit");
    CHECK_HAS(complaint_of([] { encode_scalar(ElementType::float16, 65520); }), "does not fit");
  }

  TEST_CASE("the FNUZ kinds have a larger bias, and their only NaN takes the place of -0") {
    CHECK(encode_scalar(ElementType::float8_e4m3fnuz, 240) == "\x7f");
    CHECK(encode_scalar(ElementType::float8_e4m3fnuz, 1) == "\x40");
    CHECK(encode_scalar(ElementType::float8_e4m3fnuz, -0x1p-10) == "\x81");
    CHECK(encode_scalar(ElementType::float8_e4m3fnuz, -0x1p-20) == std::string(1, '\0'));
    CHECK(encode_scalar(ElementType::float8_e5m2fnuz, 57344) == "\x7f");
    CHECK(format_component(ElementType::float8_e4m3fnuz, "\x80") == "nan");
    CHECK(format_component(ElementType::float8_e5m2fnuz, "\x80") == "nan");
    CHECK_HAS(complaint_of([] { encode_scalar(ElementType::float8_e4m3fnuz, 256); }), "not fit");
  }

  TEST_CASE("the host and the device agree on every element type") {
    const Program program =
        CpuCompiler().compile(UtilityKernels::compile_request(cpu_target())).program.value();
    const auto device = open_cpu_device();
    UtilityKernels utilities(*device, cpu_target(), program);
    const auto memory = device->allocate(16);
    for (std::size_t i = 0; i < kNames<ElementType>.size(); ++i) {
      const auto type = static_cast<ElementType>(i);
      INFO(name_of(type));
      // These include ties between two neighbours, and subnormal 8-bit values.
      for (const double value : is_integer(type)
                                    ? std::vector{1.0, 100.0}
                                    : std::vector{1.0, -2.75, 17.0, 0x3p-10, 0x5p-17, 200.0}) {
        const Elements element{memory->address(), type, 1};
        utilities.fill(element, 0, {value, value});
        const std::string bytes =
            encode_scalar(type, is_complex(type) ? Value(Value::List{value, value}) : value);
        CHECK(std::string(reinterpret_cast<const char*>(memory->address()), bytes.size()) == bytes);
        const Summary read = utilities.summarise(element, element.address);
        CHECK(read.mean_magnitude ==
              doctest::Approx(std::abs(std::stod(format_component(type, bytes)))).scale(1e-30));
      }
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
