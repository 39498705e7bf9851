// hiptune beside other releases of ROCm, CUDA and MPI than those that it was built with.
#include "tests/end_to_end/code_objects.hpp"
#include "tests/end_to_end/mpirun.hpp"

namespace hiptune::testing {
namespace {

const std::string kWithOldDriver =
    "gcc -w -shared -fPIC old_cuda_driver.c -o libcuda.so.1; export LD_LIBRARY_PATH=$PWD; ";

/// Compiles a kernel that follows `head`, and returns the output.
std::string compiled(const Sandbox& box, const std::string& head, const std::string& architecture,
                     const std::string& environment = {}) {
  box.problem("{}", head + '\n' + scale_kernel("y[i] = x[i];"));
  return box
      .run(fmt::format(
          "{} hiptune check problem.json --compiler runtime --budget 1 --output out.json --arch {}",
          environment, architecture))
      .output;
}

TEST_SUITE("engine" * doctest::skip(!has_backend("nvidia"))) {
  TEST_CASE("NVRTC's options and headers follow the library that is loaded") {
    const Sandbox box;
    box.write("nvidia/cuda_nvrtc/lib/version.c",
              "int nvrtcVersion(int* major, int* minor) { return *major = 12, *minor = 8, 0; }");
    box.write("nvidia/cuda_runtime/include/cuda_fp16.h", "");
    box.write("nvidia/cuda_runtime/include/cuda_of_wheel.h", "");
    const std::string as_wheel =
        "(cd nvidia/cuda_nvrtc/lib; gcc -shared -fPIC version.c -o version.so); "
        "LD_PRELOAD=$PWD/nvidia/cuda_nvrtc/lib/version.so";
    CHECK_HAS(compiled(box, "#include <cuda_of_wheel.h>", "sm_80", as_wheel), "| compiles\n");
    CHECK_HAS(box.results()["compiler"], "NVRTC 12.8");
    CHECK(occurrences(box.results()["compiler"].dump(), "--no-cache") == 0);
    compiled(box, "#include <cuda_absent.h>", "sm_80", as_wheel);
    CHECK_HAS(box.results()["trials"][0]["log"], "pip install nvidia-cuda-runtime-cu12");
  }

  TEST_CASE("a missing NVRTC is answered with the name of its wheel") {
    const Sandbox box;
    box.write("libexec/hiptune/hiptune-compile-nvidia",
              "#!/bin/sh\necho 'error while loading shared libraries: libnvrtc.so.13'; exit 127\n");
    CHECK_HAS(
        box.run("chmod +x libexec/hiptune/*; mkdir bin lib; cp $BUILD/bin/hiptune bin; "
                "cp -a $BUILD/lib/libhiptune.so* lib; bin/hiptune check scale.json --arch sm_90")
            .output,
        "pip install 'nvidia-cuda-nvrtc==13.*'");
  }

  TEST_CASE("chips from sm_90 on get their own features, and inttypes.h works") {
    CHECK_HAS(compiled(Sandbox(),
                       "#include <inttypes.h>\nconstexpr uint64_t kOne = 1;\n"
                       "#ifndef __CUDA_ARCH_FEAT_SM100_ALL\n#error\n#endif",
                       "sm_100"),
              "| compiles\n");
  }

  TEST_CASE("an old driver and exclusive mode are named, and workers stay out of MPS" * kSlow) {
    const std::string output =
        Sandbox()
            .run(kWithOldDriver + "CUDA_MPS_PIPE_DIRECTORY=shared hiptune doctor --backend nvidia")
            .output;
    CHECK_HAS(output, "it is for CUDA 12, but NVRTC is of CUDA");
    CHECK_HAS(output, "exclusive-process mode");
  }
}

TEST_SUITE("mpi" * doctest::skip(!has_mpi())) {
  TEST_CASE("MIG instances of one card are devices of their own" *
            doctest::skip(!has_backend("nvidia"))) {
    CHECK_HAS(Sandbox()
                  .run(kWithOldDriver + kMpirun +
                       " -n 2 hiptune tune scale.json --mpi --backend nvidia --threads 1")
                  .output,
              "Devices: 2.");
  }

  TEST_CASE("a job leaves the application's own MPI and messages alone") {
    const Sandbox box;
    box.write("main.cpp", R"(
      #include <mpi.h>
      #include <hiptune/session.hpp>
      int main() {
        int rank = 0, word = 7;
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank == 1) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        if (hiptune::MpiJob job; !job.is_coordinator()) job.serve();
        if (rank == 0) MPI_Recv(&(word = 0), 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return MPI_Finalize() + word - 7;
      })");
    const Outcome outcome = box.run(fmt::format(
        "mpicxx -std=c++20 -DOMPI_SKIP_MPICXX main.cpp -I$BUILD/include -L$BUILD/lib -lhiptune "
        "-Wl,-rpath,$BUILD/lib && {} --timeout 60 -n 2 ./a.out",
        kMpirun));
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("a header of ROCm may overload the shuffles with a mask, wherever it is included") {
    const Sandbox box;
    box.write("hip/pairs.h", R"(struct Pair {};
      __device__ inline Pair __shfl(Pair own, int, int) { return own; }
      __device__ inline Pair __shfl_sync(unsigned long long, Pair own, int, int) { return own; })");
    CHECK_HAS(compiled(box, "#ifdef __HIP__\n#include <hip/pairs.h>\n#endif", "gfx90a"),
              "| compiles\n");
  }

  TEST_CASE("a HIP that would leave a cooperative launch out of a graph refuses it" *
            doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box;
    box.write("main.cpp", R"(
      #include <hip/hip_runtime_api.h>
      #undef HIP_VERSION
      #define HIP_VERSION 60300000
      extern "C" hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned,
          unsigned, unsigned, unsigned, unsigned, unsigned, hipStream_t, void**);
      #include "backends/hip/runtime.hpp"
      int version = 0;
      hipError_t hipRuntimeGetVersion(int* to) { return *to = version, hipSuccess; }
      hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* status) {
        return *status = hipStreamCaptureStatusActive, hipSuccess;
      }
      hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned,
          unsigned, unsigned, unsigned, unsigned, hipStream_t, void**) { return puts("launched"), hipSuccess; }
      int main() {
        for (const int release : {60300000, 70000000}) try {
          version = release;
          static_cast<void>(hiptune::vendor::launch_together({}, {}, {}, {}));
        } catch (const hiptune::Error& error) { puts(error.what()); }
      })");
    CHECK(box.run(fmt::format("g++ -std=c++20 -D__HIP_PLATFORM_AMD__ "
                              "-I'{}/src' -I$BUILD/include main.cpp -lfmt && ./a.out",
                              std::filesystem::current_path().string()))
              .output ==
          "a graph can capture a cooperative launch only from ROCm 7 on\nlaunched\n");
  }

  TEST_CASE("a chip without textures prunes what needs them" * doctest::skip(!has_newer_hiprtc())) {
    const Sandbox box;
    box.problem(R"({"arguments": [{"name": "x", "type": "float32", "count": 4, "role": "input"},
                                  {"name": "t", "type": "texture", "of": "x"}], "reference": null})");
    CHECK_HAS(
        box.run(kWithNewerHiprtc + std::string(" hiptune check problem.json --arch gfx942")).output,
        "gfx942 has no textures");
  }
}

TEST_SUITE("package") {
  TEST_CASE("one message names all the packages that are missing") {
    CHECK_HAS(Sandbox()
                  .run(fmt::format("cmake -S '{}' -B build -G Ninja "
                                   "-DCMAKE_DISABLE_FIND_PACKAGE_{{fmt,cereal}}=ON",
                                   std::filesystem::current_path().string()))
                  .output,
              "libfmt-dev libcereal-dev");
  }
}

}  // namespace
}  // namespace hiptune::testing
