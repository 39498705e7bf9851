#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("engine") {
  TEST_CASE("scale.json gives CLBlast's table and CLBlast's fields") {
    const Sandbox box;
    const Outcome outcome = box.run("hiptune tune scale.json --backend cpu");
    REQUIRE(outcome.code == 0);
    CHECK_HAS(outcome.output,
              "|   ID | total | BLOCK | ITEMS |   compiles |         time |     GB/s | status\n");
    CHECK(outcome.output.find("|  ref |") < outcome.output.find("|    1 |"));
    CHECK(occurrences(outcome.output, "results match\n") == 8);
    CHECK(occurrences(outcome.output, "\033") == 0);
    CHECK_HAS(outcome.output, "say nothing about a GPU");
    CHECK_HAS(outcome.output, "the baseline");
    CHECK_HAS(outcome.output, "Wrote hiptune_scale_32.json");

    const Json file = Json::parse(box.read("hiptune_scale_32.json"));
    for (const auto& field : file.items()) {
      CHECK((field.value().is_string() || field.key() == "results" || field.key() == "hiptune"));
    }
    CHECK(file["arg_alpha"] == "1.50");
    CHECK(file["results"].size() == 8);
    CHECK(file["results"][0]["parameters"]["PRECISION"] == 32);
    CHECK(std::stod(file["best_time"].get<std::string>()) == file["hiptune"]["best"]["time_ms"]);
  }

  TEST_CASE("a terminal gets colour and progress") {
    const Outcome outcome = Sandbox().run(
        "TERM=xterm NO_COLOR= script -qec 'hiptune tune scale.json --backend cpu' /dev/null "
        "</dev/null");
    CHECK_HAS(outcome.output, "\033[32mresults match");
    CHECK_HAS(outcome.output, "8 of 8 done, best so far");
  }

  TEST_CASE("a bad flag or value exits with 2 and is named") {
    const Sandbox box;
    for (const auto& [flags, named] : std::map<std::string, std::string>{
             {"--bogus", "--bogus"},
             {"-m 4", "-m"},
             {"-n 0", "-n"},
             {"-n 12x", "12x"},
             {"-alpha two", "two"},
             {"--budget 0", "--budget"},
             {"--budget 1.5", "--budget"},
             {"--iters 0", "--iters"},
             {"--iters-inner 0", "--iters-inner"},
             {"--threads 0", "--threads"},
             {"--timeout -1", "--timeout"},
             {"--time-limit nan", "--time-limit"},
             {"--timer grap", "'graph'"},
             {"-precision 33", "33"},
             {"--set BLOK=1", "'BLOCK'"},
             {"--set BLOCK", "NAME=VALUE"},
             {"--set VECTOR=64", "VECTOR * real_bytes"},
             {"--size q=1", "'q'"},
             {"--device 9", "no device 9"},
             {"--wave-size 16", "--wave-size"},
             {"--output no/such.json", "no/such.json"},
             {"--output .", "not a regular file"},
             {"--seed 1 --seed 2", "--seed"},
             {"--output a.json --trace ./a.json", "would be overwritten"},
             {"-n 2**40", "do not fit the device"},
             {"--warm-start none.json", "none.json"}}) {
      const Outcome outcome = box.run("hiptune_xaxpy --backend cpu " + flags);
      CHECK_MESSAGE(outcome.code == 2, outcome.output);
      CHECK_HAS(outcome.output, named);
    }
    CHECK(box.run("hiptune").code == 2);
    CHECK_HAS(box.run("hiptune tune xgem").output, "'xgemm'");
    CHECK_HAS(box.run("hiptune tune scale.json --output ./scale.json").output, "is the input");
  }

  TEST_CASE("a message names options by their flags, and leaves the user's text alone") {
    const std::string output =
        Sandbox().run("hiptune tune scale.json --size Options::sizes=1").output;
    CHECK_HAS(output, "--size: unknown size 'Options::sizes'");
  }

  TEST_CASE("help, version, devices and space") {
    const Sandbox box;
    CHECK_HAS(box.run("hiptune_xgemm --help || echo").output, "--beta");
    CHECK(box.run("hiptune --version").output == "hiptune " HIPTUNE_VERSION "\n");
    CHECK_HAS(box.run("hiptune devices").output, "cpu     device 0");
    CHECK(box.run("hiptune space scale.json --backend cpu").output.ends_with("\n8\n"));
    CHECK(box.run("hiptune space scale.json --arch gfx90a --set BLOCK=32,64")
              .output.ends_with("\n3\n"));
  }

  TEST_CASE("a problem as editors save it gives the same result") {
    const Sandbox box;
    REQUIRE(
        box.run(
               R"(for f in scale.json scale.hip; do sed -i -e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/' $f; done
                       sed -i 's/"input"/"Input"/; s/float32/Float32/' scale.json)")
            .code == 0);
    CHECK(occurrences(box.tune("scale.json"), "results match") == 8);
  }

  TEST_CASE("a source and its header may end their lines with CR alone") {
    const Sandbox box;
    box.write("factor.hpp", "#pragma once\r// Applied once.\r#define TIMES *\r");
    std::string source = "// Scales.\n#include \"factor.hpp\"\n" + box.read("scale.hip");
    source += "static_assert(2 TIMES 3 == 6);\n";
    std::ranges::replace(source, '\n', '\r');
    box.write("scale.hip", source);
    CHECK(occurrences(box.tune("scale.json --budget 2"), "results match") == 2);
  }

  TEST_CASE("compiled code is cached by content, and a damaged cache only costs the compile" *
            kSlow) {
    const Sandbox box(Caching::own);
    const auto cached = [&](const std::string& flags) {
      return occurrences(box.tune("scale.json --set BLOCK=64 " + flags), "cached");
    };
    CHECK(cached("") == 0);
    CHECK(cached("-n 999") == 4);
    CHECK(cached("--no-cache") == 0);
    CHECK(cached("--wave-size 64") == 0);
    box.run("find cache -type f -exec truncate -s 999 {} +");
    CHECK(cached("") == 0);
    box.write("scale.hip", box.read("scale.hip") + "// changed\n");
    CHECK(cached("") == 0);
    box.run("rm -r cache");
    CHECK(cached("--cache-size 1") == 0);
    CHECK(box.run("find cache -type f -size +4k").output.empty());
  }

  TEST_CASE("traces name each activity, and a Chrome trace each worker") {
    const Sandbox box(Caching::own);
    const std::string lines = box.tune("scale.json --trace - --threads 2");
    for (const std::string activity : {"compile", "load", "verify", "time", "search", "wait"}) {
      CHECK_HAS(lines, "TIMING:" + activity + ":");
    }
    box.tune("scale.json --trace trace.json --threads 2");
    std::vector<std::string> tracks;
    for (const Json& event : Json::parse(box.read("trace.json"))) {
      if (event["ph"] == "M") tracks.push_back(event["args"]["name"]);
    }
    CHECK(tracks ==
          std::vector<std::string>{"coordinator", "measure cpu", "compile 0", "compile 1"});
  }

  TEST_CASE("a search stops at its time limit or budget, and says which") {
    const Sandbox box;
    CHECK_HAS(box.tune("xgemm --time-limit 0.001"), "the time limit was reached");
    CHECK_FALSE(box.results()["best"].is_null());
    CHECK_HAS(box.tune("xaxpy --budget 14"), "the budget was spent");
    CHECK(box.results()["strategy"] == "model");
    CHECK(box.results()["trials"].size() == 14);
  }

  TEST_CASE("replay repeats its order, and keeps tiny times apart") {
    const Sandbox box;
    box.write("times.csv", "a,b,time_ms\n1,x,0.0004\n2,x,0.0003\n1,y,\n2,y,5\n");
    const std::string command =
        "hiptune replay times.csv --strategy random --seed 3 --output out.json";
    const std::string output = box.run(command).output;
    CHECK_HAS(output, "0.0004000 ms");
    CHECK_HAS(output, "Best parameters: a=2 b=x\n* Best time: 0.0003000 ms");
    const Json trials = box.results()["trials"];
    CHECK(box.run(command + " --in-flight 3").code == 0);
    CHECK(box.results()["trials"] == trials);
    CHECK(box.results()["best"]["time_ms"] == 0.0003);
    CHECK_HAS(box.run("hiptune replay out.json --warm-start times.csv").output, "a=2 b=x");
    CHECK_HAS(box.tune("scale.json --budget 2 --warm-start times.csv", 2), "no parameter BLOCK");
  }
}

}  // namespace
}  // namespace hiptune::testing
