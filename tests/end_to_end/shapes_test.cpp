// Sweeps over many shapes, sparse spaces, and searches that start from a database.
#include <set>

#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

/// Of 600 modes, the one nearest n / 8 is the fastest, and each is as slow as it is far from that.
void write_valley(const Sandbox& box) {
  write_modes(box, 600, R"(const int gap = MODE > n / 8 ? MODE - n / 8 : n / 8 - MODE;
    if (i == 0) for (const long long end = clock64() + 100000 + 4000 * gap; clock64() < end;) {}
    y[i] = alpha * x[i];)",
              R"({"also_check": null})");
}

TEST_SUITE("engine") {
  TEST_CASE(
      "each shape gets its file, code is compiled once, and the kept ones are checked in full") {
    const Sandbox box(Caching::own);
    // Mode 0 suits small shapes and mode 2 large ones. Mode 1 does fairly well on all.
    write_modes(box, 3, R"(const int cost = MODE == 1 ? 2 : (MODE == 0) == (n < 200) ? 1 : 40;
      if (i == 0) for (const long long end = clock64() + 200000 * cost; clock64() < end;) {}
      y[i] = alpha * x[i];)");
    box.write("shapes.csv", "N;weight\r\n64;1\r\n128;1\r\n256;1\r\n");
    const std::string sweep =
        "hiptune sweep problem.json --backend cpu --shapes shapes.csv --output out --statistic min "
        "--iters 9 ";
    const Outcome one = box.run(sweep + "--keep 1");
    REQUIRE_MESSAGE(one.code == 0, one.output);
    CHECK_HAS(one.output, "Kept 1: MODE=1");
    CHECK(box.results("out/hiptune_scale_32_n256.json")["best"]["parameters"]["MODE"] == 2);
    for (const Json& trial : box.results("out/hiptune_scale_32_n128.json")["trials"])
      CHECK(trial["cached"] == true);
    const Json kept = box.results("out/kept/hiptune_scale_32_n256.json")["trials"];
    REQUIRE(kept.size() == 1);
    CHECK(kept[0]["parameters"]["MODE"] == 1);
    CHECK(kept[0]["audited"] == true);
    CHECK_HAS(box.run(sweep + "--keep 2").output, "With 2 configurations, scale 32 loses 0.0%");
    CHECK_HAS(box.run("hiptune report out").output, "| n=256 | 2 |");
    REQUIRE(box.run("hiptune db add db.json out/kept --allow-cpu").code == 0);
    for (const auto& [n, mode] : {std::pair{100, 0}, {190, 0}, {199, 0}, {200, 2}, {230, 2}}) {
      const Outcome found = box.run(
          fmt::format("hiptune db lookup db.json --kernel scale --arch cpu --size n={}", n));
      CHECK(Json::parse(found.output)["parameters"]["MODE"] == mode);
    }
  }

  TEST_CASE("the winners of later shapes are tried on the earlier ones before any is kept") {
    const Sandbox box;
    write_valley(box);
    // All the searches draw the same first picks. One later winner may be among them, but with
    // this budget hardly all three.
    const Outcome outcome = box.run(
        "hiptune sweep problem.json --backend cpu --range n=400,1600,2800,4000 --budget 24 "
        "--statistic min --keep 1 --output out");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    const Json first = box.results("out/hiptune_scale_32_n400.json");
    std::set<Json> tried;
    for (const Json& trial : first["trials"]) tried.insert(trial["parameters"]);
    CHECK(tried.size() == first["trials"].size());
    CHECK(tried.size() > 24);
    CHECK(
        tried.contains(box.results("out/kept/hiptune_scale_32_n4000.json")["best"]["parameters"]));
  }

  TEST_CASE("a sparse space is counted exactly" * kSlow) {
    for (const auto& [names, constraint, size] :
         {std::tuple<std::string, std::string, int>{"XYZ", "X * Y * Z == 256", 45},
          {"XYZW", "X * Y * Z * W == 256", 165},
          {"XYZW", "256 % (X * Y * Z * W) == 0", 495},
          {"XYZW", "X > 0 and not X + Y + Z + W != 10", 84}}) {
      const Sandbox box;
      Json patch{{"constraints", {constraint}}};
      for (const char name : names) patch["parameters"][std::string(1, name)] = "range(1, 257)";
      write_modes(box, 1, "y[i] = alpha * x[i];", patch.dump());
      CHECK_HAS(box.tune("problem.json --budget 1"), fmt::format("* {} configurations; ", size));
    }
  }

  TEST_CASE("a search starts from a database, unless it is told not to") {
    const Sandbox box;
    write_valley(box);
    box.tune("problem.json -n 2400 --set MODE=0,300,599 --statistic min --iters 9");
    REQUIRE(box.run("hiptune db add db.json out.json --allow-cpu").code == 0);
    CHECK_HAS(box.tune("problem.json -n 2408 --budget 1 --database db.json"),
              "Starting from 1 database record");
    CHECK(box.results()["best"]["parameters"]["MODE"] == 300);
    const std::string tune =
        "HIPTUNE_DATABASE=db.json hiptune tune problem.json --backend cpu --budget 1";
    CHECK(occurrences(box.run(tune).output, "Starting from") == 1);
    CHECK(occurrences(box.run(tune + " --no-prior").output, "Starting from") == 0);
    CHECK_HAS(box.tune("problem.json --database missing.json", 2), "cannot read missing.json");
  }
}

}  // namespace
}  // namespace hiptune::testing
