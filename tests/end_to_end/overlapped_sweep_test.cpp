// Sweeps whose shapes share the GPU, here the stand-in.
#include <set>

#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

std::string overlapped_sweep() {
  return fmt::format(
      "{} hiptune sweep problem.json --backend amd --range n=100:100:1000 --threads 12 --iters 2 "
      "--output out",
      kWithStandIn);
}

/// Returns the tracks that have used the device, and requires that no two did at once.
std::set<int> tracks_in_turn(const Json& trace) {
  std::multimap<double, Json> by_start;
  for (const Json& span : trace) {
    if (span["name"] == "verify" || span["name"] == "time")
      by_start.emplace(span["ts"].get<double>(), span);
  }
  std::set<int> tracks;
  double busy_until = 0;
  int owner = 0;
  for (const auto& [start, span] : by_start) {
    REQUIRE((start >= busy_until || span["tid"] == owner));
    busy_until = std::max(busy_until, start + span["dur"].get<double>());
    tracks.insert(owner = span["tid"]);
  }
  return tracks;
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("overlapped shapes take turns on the device, and each has its own verdicts and table") {
    const Sandbox box;
    // Mode 3 is slow, and so needs no audit, until it takes the lead at the one size where it is
    // wrong.
    write_modes(box, 4, R"(if (MODE == 2 && n == 500) *(volatile float*)(size_t)(8 * i + 8) = 1;
      if (i == 0 && (MODE == 3) != (n == 900)) for (const long long end = clock64() + 1000000; clock64() < end;) {}
      y[i] = alpha * (MODE == 3 && n == 900 ? fminf(x[i], 50) : x[i]) + (MODE == 1 && n == 700);)");
    const Outcome outcome = box.run(overlapped_sweep() + " --trace trace.json");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    CHECK(tracks_in_turn(Json::parse(box.read("trace.json"))).size() > 2);
    const std::map<std::pair<int, int>, std::string> faults{
        {{500, 2}, "crashed"}, {{700, 1}, "wrong_result"}, {{900, 3}, "wrong_result"}};
    std::string_view rest = outcome.output;
    for (int n = 100; n <= 1000; n += 100) {
      const std::string file = fmt::format("out/hiptune_scale_32_n{}.json", n);
      const Json results = box.results(file);
      for (const Json& trial : results["trials"]) {
        const auto fault = faults.find({n, trial["parameters"]["MODE"]});
        CHECK(trial["status"] == (fault != faults.end() ? fault->second : "ok"));
      }
      const std::size_t end = rest.find("Wrote " + file);
      REQUIRE(end != std::string_view::npos);
      CHECK(occurrences(rest.substr(0, end), "* Tuning scale") == 1);
      CHECK(occurrences(rest.substr(0, end), "| OK ") == 5);
      rest.remove_prefix(end);
    }
  }

  TEST_CASE("an overlapped sweep stops at a signal, and the same command finishes it") {
    const Sandbox box;
    write_modes(box, 1, "y[i] = alpha * x[i];");
    const Outcome stopped = box.run(overlapped_sweep() + R"( & tuner=$!
      until [ -e out/hiptune_scale_32_n200.json.journal ] || ! kill -0 $tuner; do sleep 0.01; done
      kill -TERM $tuner; wait $tuner)");
    CHECK_MESSAGE(stopped.code == 130, stopped.output);
    const Outcome resumed = box.run(overlapped_sweep());
    CHECK_MESSAGE(resumed.code == 0, resumed.output);
    CHECK_HAS(resumed.output, "hiptune_scale_32_n100.json is finished");
    CHECK(box.results("out/hiptune_scale_32_n1000.json")["stopped"] == "exhausted");
  }
}

}  // namespace
}  // namespace hiptune::testing
