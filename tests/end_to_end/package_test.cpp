// The manual's examples, the schemas, and hiptune away from its checkout.
#include "problem/problem_file.hpp"
#include "support/text.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Saves each block whose fence names a file, and runs each `sh` block. Returns their output.
std::string follow(const Sandbox& box, const std::string& page, const std::string& preamble) {
  const std::string text = read_text(page, kMiB);
  std::optional<std::vector<std::string_view>> fence;
  std::string block;
  std::string output;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("```")) {
      block.append(line).push_back('\n');
      continue;
    }
    if (fence && fence->size() == 2) box.write(std::string(fence->back()), block);
    if (fence && fence->back() == "```sh") {
      const Outcome outcome = box.run(fmt::format("set -e; {}\n{}", preamble, block));
      REQUIRE_MESSAGE(outcome.code == 0, block, outcome.output);
      output += outcome.output;
    }
    fence = fence ? std::nullopt : std::optional(split(line, ' '));
    block.clear();
  }
  return output;
}

void require_success(const Sandbox& box, const std::string& script) {
  const Outcome outcome = box.run(
      fmt::format("set -e; SOURCE='{}'\n{}", std::filesystem::current_path().string(), script));
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
}

bool has_python_tools() { return std::filesystem::exists(build_folder() / "python/ready"); }

TEST_SUITE("package") {
  TEST_CASE("the manual's commands work with the .deb, and with hiptune fetched by CMake") {
    const Sandbox box;
    require_success(box,
                    "cpack --config $BUILD/CPackConfig.cmake -B deb; dpkg -x deb/*.deb root; mv "
                    "root/usr moved");
    const std::string installed =
        "export PATH=$PWD/moved/bin:/usr/bin CMAKE_PREFIX_PATH=$PWD/moved";
    const std::string tutorial = follow(box, "docs/tutorial.md", installed);
    CHECK_HAS(tutorial, "The sanitizer found no fault");
    CHECK(occurrences(tutorial, "wrong result") == 0);
    CHECK(box.results("hiptune_stencil_32.json")["verified"] == true);
    CHECK_HAS(box.read("draft.json"), "/moved/share/hiptune/problem.schema.json");
    CHECK_HAS(follow(box, "docs/library.md", installed), "The best BLOCK_X is");

    // The library's large texts take minutes, and this build has compiled them already.
    box.write("reuse",
              R"sh(object=$(grep -oP -- '-o _deps/hiptune-build/\K\S*/unity_[a-z]\S*' <<<"$*")
      if [[ -f $BUILD/$object ]]; then cp "$BUILD/$object" "_deps/hiptune-build/$object"; else "$@"; fi)sh");
    require_success(box, R"(
      mkdir origin; cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,src,kernels,tuners} origin
      git -C origin init -qb main; git -C origin add .; git -C origin -c user.name=test -c user.email=test commit -qm all
      sed -i "s#^find_package.*#include(FetchContent)\nFetchContent_Declare(hiptune GIT_REPOSITORY file://$PWD/origin GIT_TAG main)\nFetchContent_MakeAvailable(hiptune)#" CMakeLists.txt
      cmake -B fetched -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER="bash;$PWD/reuse" -DCMAKE_BUILD_TYPE=None \
        -DHIP_LIBRARY= -DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,MPI}=ON
      ninja -C fetched -j 2 tune_stencil
      fetched/tune_stencil --budget 2 --output out.json)");
    CHECK(box.results()["best"]["time_ms"] > 0);
    CHECK_HAS(box.run("fetched/tune_stencil --mpi").output, "CMake found no MPI");
  }

  TEST_CASE("our files and T4 follow their schemas" * doctest::skip(!has_python_tools())) {
    const Sandbox box;
    box.problem(R"({"launch": {"blok": 1}})");
    require_success(box, R"(
      check() { $BUILD/python/bin/check-jsonschema --schemafile "$@"; }
      own=$BUILD/share/hiptune/problem.schema.json
      hiptune init scale.hip --output draft.json
      check $own "$SOURCE"/tuners/{,with_code/}*.json {scale,faults,planted,draft}.json styles/{filter,halves}.json
      if check $own problem.json; then exit 1; fi
      hiptune report "$SOURCE"/tests/formats/results-1.json --format t4 --output t4.json
      check $BUILD/python/peer/kernel_tuner/schema/T4/1.0.0/results-schema.json t4.json)");
  }
}

}  // namespace
}  // namespace hiptune::testing
