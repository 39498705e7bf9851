// What the real hiprtc makes of our kernels and of our prelude.
#include "tests/end_to_end/code_objects.hpp"
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

void require_compiles(const Sandbox& box, const std::string& environment,
                      const std::string& arguments) {
  const Outcome outcome = box.run(
      fmt::format("{} hiptune check {} --budget 1 --output out.json", environment, arguments));
  REQUIRE_MESSAGE(occurrences(outcome.output, "| compiles\n") == 1, outcome.output);
}

void expect_the_same_code_from_both_headers(const std::string& hiprtc,
                                            const std::string& architecture) {
  for (const std::string tuner : {"xaxpy", "xdot", "xgemm"}) {
    const Sandbox box(Caching::own);
    const auto code_with = [&](const std::string& variable) {
      require_compiles(box, hiprtc + variable, fmt::format("{} --arch {}", tuner, architecture));
      return disassembly(box, tuner);
    };
    const std::string whole = code_with(" HIPTUNE_WHOLE_HEADER=1");
    CHECK_HAS(whole, "s_endpgm");
    CHECK_MESSAGE(code_with("") == whole, tuner);
  }
}

const std::string kTypicalGemm =
    " --set TILE_M=128 --set TILE_N=128 --set TILE_K=32 --set THREAD_M=8 --set THREAD_N=8"
    " --set VECTOR=8 --set STAGES=2 --set SPLIT_K=1 --set SWIZZLE=1 --set MIN_BLOCKS=1";

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("the lean header gives the machine code of the whole one" * kSlow) {
    expect_the_same_code_from_both_headers("", "gfx90a");
    if (has_newer_hiprtc()) expect_the_same_code_from_both_headers(kWithNewerHiprtc, "gfx942");
  }

  TEST_CASE("a name that a macro pastes together is found, though the lean header lacks it") {
    const Sandbox box;
    write_modes(box, 1, "\n#define JOIN(a, b) a##b\n y[i] = JOIN(__fsqrt, _rn)(x[i]);");
    require_compiles(box, "", "problem.json --arch gfx90a");
  }

  TEST_CASE("equal code is equal to the byte, and comgr is part of the compiler's name" *
            doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box(Caching::own);
    write_modes(box, 2, "y[i] = alpha * x[i] + 0 * MODE;");
    std::vector<std::string> objects;
    for (const char* mode : {"0", "1"}) {
      require_compiles(box, kWithNewerHiprtc,
                       fmt::format("problem.json --arch gfx942 --set MODE={}", mode));
      take_code(box, "scale");
      objects.push_back(box.read("code"));
    }
    CHECK((objects[0] == objects[1]));
    CHECK_HAS(box.results()["compiler"], "libamd_comgr.so");
  }

  TEST_CASE("ROCm's own include folder comes before the system's, wherever it lies" *
            doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box;
    box.write("rocm/include/hip/hip_profile.h", "#define FACTOR 1\n");
    box.problem("{}", "#include <hip/hip_profile.h>\n" + scale_kernel("y[i] = FACTOR * x[i];"));
    REQUIRE(box.run("cp -as $BUILD/rocm/lib rocm && "
                    "cp --remove-destination $BUILD/rocm/lib/libhiprtc.so.6 rocm/lib")
                .code == 0);
    require_compiles(box, "LD_PRELOAD=$PWD/rocm/lib/libhiprtc.so.6", "problem.json --arch gfx942");
  }

  TEST_CASE("votes apply their mask") {
    const Sandbox box(Caching::own);
    for (const char* vote : {"__ballot_sync", "__any_sync", "__all_sync"}) {
      write_modes(box, 1, fmt::format("y[i] = {}(0x12345678ULL, x[i] > 0);", vote));
      require_compiles(box, "", "problem.json --arch gfx90a");
      CHECK_HAS(disassembly(box, "scale"), "0x12345678");
    }
  }

  TEST_CASE("a pack moves whole, though its kernel has a path for edges" *
            doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box(Caching::own);
    require_compiles(box, kWithNewerHiprtc, "copy_fast --arch gfx942 --set VECTOR=4 --set ITEMS=1");
    CHECK_HAS(disassembly(box, "copy"), "global_store_dwordx4");
  }

  TEST_CASE("spmv adds floats with one atomic instruction") {
    const Sandbox box(Caching::own);
    require_compiles(box, "", "spmv --arch gfx90a --set FORMAT=coo");
    const std::string code = disassembly(box, "coordinates");
    CHECK_HAS(code, "global_atomic_add_f32");
    CHECK(occurrences(code, "cmpswap") == 0);
  }

  TEST_CASE("MIN_BLOCKS counts blocks, and check shows how full a compute unit is") {
    const Sandbox box;
    // Four blocks of one wave have a SIMD each. Four waves on a SIMD would get 128 registers each.
    const Outcome outcome = box.run(
        "hiptune check xgemm --arch gfx90a --output out.json --budget 1 --set MATRIX_CORE=0 "
        "--set TILE_M=64 --set TILE_N=64 --set TILE_K=8 --set THREAD_M=8 --set THREAD_N=8 "
        "--set STAGES=1 --set SPLIT_K=1 --set MIN_BLOCKS=4 --set LANES_M=8 --set VECTOR=4 "
        "--set UNROLL=4");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    const Json resources = box.results()["trials"][0]["resources"];
    CHECK(resources["registers"] > 128);
    CHECK(resources["spills"] == 0);
    CHECK(resources["occupancy"] <= 0.375);
    CHECK_HAS(outcome.output, "| occupancy |");
  }

  TEST_CASE("gfx942 and gfx1201 multiply fp8 as it is" * doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box(Caching::own);
    for (const auto& [target, instruction] :
         {std::pair{"gfx942 --set MATRIX_CORE=2", "v_mfma_f32_16x16x32_fp8_fp8"},
          {"gfx1201 --set MATRIX_CORE=4", "v_wmma_f32_16x16x16_fp8_fp8"}}) {
      require_compiles(box, kWithNewerHiprtc,
                       fmt::format("xgemm_fp8 --arch {}{}", target, kTypicalGemm));
      CHECK_HAS(disassembly(box, "xgemm"), instruction);
    }
  }

  // No hiprtc that the tests can install knows gfx950, so a plain Clang builds the GEMM.
  TEST_CASE("gfx950 gets its longer matrix instructions" *
            doctest::skip(!std::filesystem::exists("/usr/bin/clang-22"))) {
    const std::string command =
        "clang-22 -x hip --offload-arch=gfx950 --cuda-device-only -nogpulib -std=c++17 -O2 -S -o - "
        "-include hip/hip_runtime.h -D__AMDGCN_WAVEFRONT_SIZE=64 -DHIPTUNE_WAVE_SIZE=64 "
        "-DMATRIX_CORE=2 -DTILE_M=128 -DTILE_N=128 -DTILE_K=32 -DTHREAD_M=8 -DTHREAD_N=8 "
        "-DLANES_M=8 -DVECTOR=8 -DSTAGES=2 -DUNROLL=1 -DGROUP=8 -DMIN_BLOCKS=1 -DEPILOGUE=0 " +
        std::filesystem::absolute("kernels/xgemm_fused.hip").string();
    for (const auto& [macros, type] : {std::pair{" -DPRECISION=16", "f16"},
                                       {" -DPRECISION=1608", "bf16"},
                                       {" -DPRECISION=16 -DFLOAT8_OPERANDS", "fp8_fp8"}})
      CHECK_HAS(Sandbox().run(command + macros).output,
                fmt::format("v_mfma_f32_16x16x32_{}", type));
  }
}

}  // namespace
}  // namespace hiptune::testing
