#include "hiptune/session.hpp"
#include "tests/end_to_end/code_objects.hpp"

namespace hiptune::testing {
namespace {

/// Each of a sample of these configurations must be right in these cases of transposition, whose
/// bits are A and B.
void expect_gemm(const std::string& flags, int budget,
                 const std::vector<int>& cases = {0, 1, 2, 3}) {
  const Sandbox box;
  for (const int seed : cases) {
    box.expect_right(fmt::format("hiptune_xgemm -m 72 -n 40 -k 200 -transA {} -transB {} {}",
                                 111 + seed % 2, 111 + seed / 2, flags),
                     budget, seed);
  }
}

/// The same for xgemm_fused or xgemm_fp8, on a batch with gaps between its matrices. Each case has
/// another epilogue.
void expect_fused(const std::string& tuner_and_flags, int budget,
                  const std::vector<int>& cases = {0, 1, 2, 3}) {
  const Sandbox box;
  for (const int seed : cases) {
    box.expect_right(
        fmt::format("hiptune_{} -m 80 -n 48 -k 208 -batch 3 -strideA 17408 -strideC 4096 "
                    "-transA {} -transB {} -epilogue {} -alpha 0.25 -beta {}",
                    tuner_and_flags, 111 + seed % 2, 111 + seed / 2, 1 + (seed + 2) % 4, seed % 3),
        budget, seed);
  }
}

void expect_matrix_code(const Sandbox& box, const std::string& environment,
                        const std::string& flags, const std::vector<std::string>& instructions) {
  INFO(flags);
  const Outcome outcome = box.run(
      fmt::format("{} hiptune check xgemm {} --output out.json --set TILE_M=128 --set TILE_N=128 "
                  "--set THREAD_M=8 --set THREAD_N=8 "
                  "--set STAGES=2 --set SWIZZLE=1 --set GROUP=8 --set SPLIT_K=1 --set MIN_BLOCKS=1",
                  environment, flags));
  REQUIRE_MESSAGE(occurrences(outcome.output, "| compiles\n") == 1, outcome.output);
  CHECK(box.results()["trials"][0]["resources"]["spills"] == 0);
  const std::string code = disassembly(box, "xgemm");
  for (const std::string& instruction : instructions)
    CHECK_MESSAGE(occurrences(code, instruction) > 0, instruction);
  // No operand is as small as a byte, so nothing should handle one.
  for (const std::string mark : {"BYTE_", "load_ubyte", "_b8 ", "_u8 "})
    CHECK_MESSAGE(occurrences(code, mark) == 0, mark);
}

const std::string kNarrow = " --set TILE_K=32 --set VECTOR=8 --precision ";
const std::string kDouble = " --set TILE_K=8 --set VECTOR=2 --precision 64";

bool has_hopper() { return has_gpu() && gpu_target().architecture == "sm_90"; }

TEST_SUITE("kernels") {
  TEST_CASE("xgemm by plain arithmetic" * kSlow) {
    expect_gemm("--backend cpu --set MATRIX_CORE=0 --set ASYNC=0 --precision 3232", 1);
    expect_gemm("--backend cpu --set MATRIX_CORE=0 --set ASYNC=1", 2);
    expect_gemm("--backend cpu --set MATRIX_CORE=0 --precision 16", 1, {1, 2});
  }

  TEST_CASE("xgemm on NVIDIA's matrix cores, emulated" * kSlow) {
    expect_gemm("--backend cpu --set MATRIX_CORE=1 --precision 16", 2);
    expect_gemm("--backend cpu --set MATRIX_CORE=1 --precision 64", 1);
  }

  TEST_CASE("xgemm on AMD's matrix cores, emulated" * kSlow) {
    const std::string mfma = "--backend cpu --set MATRIX_CORE=2 --wave-size 64 --precision ";
    // The two types of 16 bits have one layout.
    expect_gemm(mfma + "16", 1, {0, 3});
    expect_gemm(mfma + "bf16", 1, {1, 2});
    expect_gemm(mfma + "32", 1);
    expect_gemm(mfma + "64", 1);
    expect_gemm("--backend cpu --set MATRIX_CORE=3 --precision bf16", 1);
    expect_gemm("--backend cpu --set MATRIX_CORE=4 --precision 16", 1);
  }

  TEST_CASE("xgemm with narrow tiles and tiles that are not powers of two, emulated" * kSlow) {
    const std::string flags = "--backend cpu --precision 16 --set ";
    expect_gemm(flags + "MATRIX_CORE=1 --set TILE_M=96,192 --set TILE_N=96", 1, {0, 3});
    expect_gemm(flags + "MATRIX_CORE=2 --wave-size 64 --set TILE_N=16", 1, {1, 2});
    expect_gemm(flags + "MATRIX_CORE=3,4 --set TILE_N=96,192", 1, {1, 2});
  }

  TEST_CASE("stream-K with whole tiles, main parts and tails, emulated") {
    const Sandbox box;
    const auto expect_streamed = [&](const std::string& tuner, const std::string& flags) {
      // 12 tiles on 7 slots leave 5, with one main part each and two blocks for their tails. 10
      // tiles leave 3, with two main parts each.
      box.write("seven.json", fmt::format(R"({{"format": 1, "extends": "{}/tuners/{}.json",
          "definitions": {{"slots": 7}}}})",
                                          std::filesystem::current_path().string(), tuner));
      box.expect_right(
          "hiptune tune seven.json --backend cpu --set SPLIT_K=0 --set TILE_M=64 "
          "--set TILE_N=32 --set TILE_K=32 " +
              flags,
          1, 0);
    };
    expect_streamed("xgemm",
                    "-m 200 -n 70 -k 300 --precision 16 --set MATRIX_CORE=2 --wave-size 64");
    expect_streamed("xgemm_fused",
                    "-m 300 -n 30 -k 500 --size batch=2 --precision bf16 --set MATRIX_CORE=4");
  }

  TEST_CASE("xgemm_fused with each epilogue" * kSlow) {
    expect_fused("xgemm_fused --backend cpu --precision bf16 --set SPLIT_K=1", 1);
    expect_fused("xgemm_fused --backend cpu --precision 64 --set SPLIT_K=4", 1, {0, 1});
  }

  TEST_CASE("xgemm_fp8 by plain arithmetic and on emulated matrix cores" * kSlow) {
    expect_fused("xgemm_fp8 --backend cpu --set MATRIX_CORE=0", 1, {0});
    expect_fused("xgemm_fp8 --backend cpu --set MATRIX_CORE=1,3 --precision 16", 1, {1, 2});
    expect_fused("xgemm_fp8 --backend cpu --set MATRIX_CORE=4 --precision 16", 1, {0});
    expect_fused("xgemm_fp8 --backend cpu --set MATRIX_CORE=2 --wave-size 64", 1, {3});
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("gfx90a gets matrix instructions and wide loads, and does not spill" * kSlow) {
    const Sandbox box(Caching::own);
    const std::string flags = "--arch gfx90a --set MATRIX_CORE=2";
    expect_matrix_code(box, "", flags + kNarrow + "16",
                       {"v_mfma_f32_16x16x16f16", "global_load_dwordx4", "ds_read_b128"});
    expect_matrix_code(box, "", flags + kNarrow + "bf16", {"v_mfma_f32_16x16x16bf16_1k"});
    expect_matrix_code(box, "", flags + kDouble,
                       {"v_mfma_f64_16x16x4f64", "global_load_dwordx4", "ds_read_b128"});
  }

  TEST_CASE("so do gfx942, gfx1100 and gfx1201" * kSlow * doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box(Caching::own);
    const std::string environment = kWithNewerHiprtc;
    expect_matrix_code(box, environment, "--arch gfx942 --set MATRIX_CORE=2" + kDouble,
                       {"v_mfma_f64_16x16x4_f64"});
    for (const std::string type : {"f16", "bf16"}) {
      const std::string narrow = kNarrow + (type == "f16" ? "16" : type);
      expect_matrix_code(box, environment, "--arch gfx942 --set MATRIX_CORE=2" + narrow,
                         {"v_mfma_f32_16x16x16_" + type, "global_load_dwordx4", "ds_read_b128"});
      for (const char* target :
           {"--arch gfx1100 --set MATRIX_CORE=3", "--arch gfx1201 --set MATRIX_CORE=4"}) {
        expect_matrix_code(box, environment, target + narrow,
                           {"v_wmma_f32_16x16x16_" + type, "global_load_b128", "ds_load_b128"});
      }
    }
  }

  TEST_CASE("gfx90a gets stream-K without spills") {
    const Sandbox box;
    const Outcome outcome = box.run(
        "hiptune check xgemm --arch gfx90a --set MATRIX_CORE=2 --set SPLIT_K=0 --set TILE_M=128 "
        "--set TILE_N=128 --set THREAD_M=8 --set THREAD_N=8 --set MIN_BLOCKS=1 --budget 1 "
        "--output out.json" +
        kNarrow + "16");
    REQUIRE_MESSAGE(occurrences(outcome.output, "| compiles\n") == 1, outcome.output);
    CHECK(box.results()["trials"][0]["resources"]["spills"] == 0);
  }
}

TEST_SUITE("engine") {
  TEST_CASE("NVRTC builds the matrix and asynchronous variants" * kSlow *
            doctest::skip(!has_backend("nvidia"))) {
    for (const char* flags :
         {"sm_80 --precision 64 --set MATRIX_CORE=1", "sm_90 --precision 64 --set MATRIX_CORE=1",
          "sm_90 --precision bf16 --set MATRIX_CORE=1", "sm_90 --set ASYNC=1",
          "sm_90 --precision 16 --set MATRIX_CORE=5"}) {
      const Outcome outcome =
          Sandbox().run(fmt::format("hiptune check xgemm --budget 2 --arch {}", flags));
      CHECK_MESSAGE(occurrences(outcome.output, "| compiles\n") == 2, outcome.output);
    }
  }

  TEST_CASE("the kernels fed by TMA keep their sums in registers" * kSlow *
            doctest::skip(!has_backend("nvidia"))) {
    const Sandbox box;
    for (const char* variant :
         {"xgemm --precision 16 --set MATRIX_CORE=6 --set TILE_N=256 --set CLUSTER=2",
          "xgemm_fused --precision bf16 --set MATRIX_CORE=6 --set TILE_N=168 --set SPLIT_K=3",
          "xgemm --precision 16 --set MATRIX_CORE=6 --set TILE_N=256 --set SPLIT_K=0",
          "xgemm --precision 16 --set MATRIX_CORE=9 --set TILE_N=128 --set SPLIT_K=16 -k 128",
          "xgemm_fp8 --set MATRIX_CORE=7 --set TILE_N=88",
          "xgemm --precision 64 --set MATRIX_CORE=8 --set TILE_N=128 --set THREAD_M=8"}) {
      const Outcome outcome = box.run(fmt::format(
          "hiptune check {} --set TILE_M=128 --set MIN_BLOCKS=1 --arch sm_90 --budget 1 "
          "--output out.json",
          variant));
      REQUIRE_MESSAGE(occurrences(outcome.output, "| compiles\n") == 1, outcome.output);
      CHECK_MESSAGE(box.results()["trials"][0]["resources"]["spills"] == 0, variant);
    }
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("xgemm's variants on a GPU") {
    for (const std::string precision : {"16", "bf16", "32", "64"})
      expect_gemm("--precision " + precision, 16);
    expect_gemm("--precision 16 --set MATRIX_CORE=1", 8);
  }

  TEST_CASE("the fused and fp8 GEMMs on a GPU") {
    expect_fused("xgemm_fused --precision 16", 8);
    expect_fused("xgemm_fused --precision 64", 4);
    expect_fused("xgemm_fp8", 8);
  }

  TEST_CASE("the kernels fed by TMA" * doctest::skip(!has_hopper())) {
    expect_gemm("--precision 16 --set MATRIX_CORE=5", 16);
    expect_gemm("--precision bf16 --set MATRIX_CORE=6,7", 16);
    expect_gemm("--precision 64 --set MATRIX_CORE=8", 8);
    expect_fused("xgemm_fused --precision 16 --set MATRIX_CORE=5,6,7", 16);
    expect_fused("xgemm_fused --precision 64 --set MATRIX_CORE=8", 4);
    expect_fused("xgemm_fp8 --precision 16 --set MATRIX_CORE=6,7", 16, {1});
  }

  TEST_CASE("parts of k that meet in a cluster or a workspace" * doctest::skip(!has_hopper())) {
    const std::string parts =
        " --set MATRIX_CORE=6,9 --set SPLIT_K=2,3,4,8,32 --set CLUSTER=1,2,-2";
    expect_gemm("--precision 16" + parts, 16);
    expect_fused("xgemm_fused --precision bf16" + parts, 16);
    expect_fused("xgemm_fp8" + parts, 16, {1});
  }

  TEST_CASE("stream-K on a GPU" * doctest::skip(!has_hopper())) {
    const Sandbox box;
    int seed = 0;
    for (const char* tuner :
         {"xgemm --precision 16 -m 2808 -n 1333", "xgemm --precision 32 -m 2808 -n 1333",
          "xgemm_fused --precision bf16 -m 1528 -n 750 -batch 3", "xgemm_fp8 -m 2552 -n 1000"})
      box.expect_right(fmt::format("hiptune_{} -k 4112 -beta 1 --set SPLIT_K=0", tuner), 16,
                       ++seed);
  }

  TEST_CASE("a block outlives its partner's arrivals" * doctest::skip(!has_hopper())) {
    // With one slice per tile, the stores of C hold up those arrivals once in some hundred
    // launches.
    const Outcome outcome = Sandbox().run(
        "hiptune_xgemm --precision 16 -m 2048 -n 12288 -k 64 -transA 112 -beta 0 --set "
        "MATRIX_CORE=6 "
        "--set TILE_M=64 --set TILE_N=64 --set TILE_K=64 --set STAGES=6 --set MIN_BLOCKS=2 "
        "--set CLUSTER=2 --set GROUP=1 --set SPLIT_K=1 --iters 2000");
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
    CHECK_HAS(outcome.output, "results match");
  }

  TEST_CASE("persistent blocks that go through several tiles" * doctest::skip(!has_hopper())) {
    const Sandbox box;
    for (const char* tuner : {"xgemm_fused --precision bf16 --set MATRIX_CORE=6,7", "xgemm_fp8"}) {
      // With few slices, a tile's results are still waiting when the next tile ends.
      for (const int k : {80, 1040}) {
        box.expect_right(
            fmt::format("hiptune_{} -m 2600 -n 1333 -k {} -batch 3 -epilogue 4 -beta 1", tuner, k),
            16, k);
      }
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
