// The manual's examples, the schemas, and hiptune away from its checkout.
#include "support/text.hpp"
#include "tests/support/problems.hpp"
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
    CHECK_HAS(tutorial, "A neighbour got 2 from BLOCK_X=");
    CHECK(occurrences(tutorial, "wrong result") == 0);
    CHECK(box.results("hiptune_stencil_32.json")["verified"] == true);
    CHECK_HAS(box.read("draft.json"), "/moved/share/hiptune/problem.schema.json");
    CHECK_HAS(follow(box, "docs/library.md", installed), "The best is BLOCK_X=");

    // Clang is the quicker compiler, and one more that the library must build with.
    require_success(box, R"(
      if command -v clang++-22; then export CXX=clang++-22; fi
      mkdir origin; cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,src,kernels,tuners} origin
      git -C origin init -qb main; git -C origin add .; git -C origin -c user.name=test -c user.email=test commit -qm all
      sed -i "s#^find_package.*#include(FetchContent)\nFetchContent_Declare(hiptune GIT_REPOSITORY file://$PWD/origin GIT_TAG main)\nFetchContent_MakeAvailable(hiptune)#" CMakeLists.txt
      cmake -B fetched -G Ninja -DCMAKE_BUILD_TYPE=None \
        -DHIP_LIBRARY= -DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,MPI}=ON
      ninja -C fetched -j 2 tune_stencil
      fetched/tune_stencil --budget 2 --output out.json)");
    CHECK(box.results()["best"]["time_ms"] > 0);
    CHECK_HAS(box.run("fetched/tune_stencil --mpi").output, "CMake found no MPI");
    // Compilers differ in what the mark on a namespace exports.
    require_success(box, R"(
      functions() { nm --dynamic --defined-only --demangle "$1" | cut -c18- | grep ^T | sort -u; }
      functions $BUILD/lib/libhiptune.so >ours
      functions fetched/_deps/hiptune-build/lib/libhiptune.so >fetched_ones
      grep -q 'hiptune::run(' ours
      diff ours fetched_ones)");
  }

  TEST_CASE("the shared library has a versioned name, and exports only its interface") {
    const Sandbox box;
    CHECK_HAS(box.run("readelf --dynamic $BUILD/lib/libhiptune.so").output, "[libhiptune.so.0.3]");
    const std::string symbols =
        box.run("nm --dynamic --defined-only --demangle $BUILD/lib/libhiptune.so").output;
    CHECK_HAS(symbols, "hiptune::Session::start");
    CHECK_HAS(symbols, "typeinfo for hiptune::InputError");
    // Each symbol's outermost name must stand in a public header.
    require_success(box, R"(
      nm --dynamic --defined-only --demangle --without-symbol-versions $BUILD/lib/libhiptune.so | cut -c20- | grep -v ^HIPTUNE_ |
        sed -E 's/^(typeinfo name|typeinfo|vtable) for //; s/^[^(]* hiptune::name_of/hiptune::name_of/; s/^hiptune::(\w+).*/\1/' | sort -u | while read -r name; do
          grep -qwF -- "$name" "$SOURCE"/src/include/hiptune/* || { echo "$name is exported"; exit 1; }
        done)");
    CHECK(occurrences(symbols, "hiptune::SearchRun::") +
              occurrences(symbols, "hiptune::SessionState::") ==
          0);
  }

  TEST_CASE("an include from a layer that is out of reach fails to compile") {
    const Sandbox box;
    const Json commands =
        Json::parse(read_text(build_folder() / "compile_commands.json", 64 * kMiB));
    const auto compiles = [&](const std::string& layer, const std::string& header) {
      const auto unit = std::ranges::find_if(commands, [&](const Json& entry) {
        return occurrences(entry["command"].get<std::string>(), "hiptune_layer_" + layer + ".dir") >
               0;
      });
      REQUIRE(unit != commands.end());
      const std::string command = (*unit)["command"];
      box.write("probe.cpp", "#include \"" + header + "\"\n");
      return box.run(command.substr(0, command.find(" -o ")) + " -w -E probe.cpp >/dev/null")
                 .code == 0;
    };
    CHECK(compiles("cli", "report/table.hpp"));
    CHECK(compiles("engine", "workers/worker.hpp"));
    for (const char* header : {"engine/search_run.hpp", "problem/instance.hpp",
                               "results/journal.hpp", "database/record.hpp"})
      CHECK_FALSE(compiles("cli", header));
    CHECK_FALSE(compiles("workers", "engine/scheduler.hpp"));
    CHECK_FALSE(compiles("builtin", "cli/request.hpp"));
  }

  TEST_CASE("our files and T4 follow their schemas" * doctest::skip(!has_python_tools())) {
    const Sandbox box;
    box.problem(R"({"launch": {"blok": 1}})");
    require_success(box, R"(
      check() { $BUILD/python/bin/check-jsonschema --schemafile "$@"; }
      own=$BUILD/share/hiptune/problem.schema.json
      hiptune init scale.hip --output draft.json
      mkdir tuners; cp "$SOURCE"/tuners/{,with_code/}*.json tuners; sed -i '\#^ *//#d' tuners/*
      check $own tuners/* {scale,faults,planted,draft}.json styles/{filter,halves}.json
      if check $own problem.json; then exit 1; fi
      hiptune report "$SOURCE"/tests/formats/results-1.json --format t4 --output t4.json
      check $BUILD/python/peer/kernel_tuner/schema/T4/1.0.0/results-schema.json t4.json)");
  }
}

}  // namespace
}  // namespace hiptune::testing
