// No configuration runs, is looked up or is applied without evidence for the call.
#include <random>

#include "hiptune/launcher.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kTuneMix = "evidence/mix.json --statistic min --iters 3";

void plant(const Sandbox& box, int fault, std::string_view patch = "{}") {
  Json problem = Json::parse(box.read("evidence/mix.json"));
  problem["parameters"]["FAULT"] = {0, fault};
  problem.merge_patch(Json::parse(patch));
  box.write("evidence/mix.json", problem.dump());
}

Launcher mix_in(const Sandbox& box, WhenUntuned policy = WhenUntuned::use_nearest) {
  return Launcher(Problem::load(box.path("evidence/mix.json")),
                  {.database = box.path("db.json"),
                   .when_untuned = policy,
                   .session = {.backend = Backend::cpu, .cache_folder = box.path("cache")}});
}

/// Launches, checks the result, and returns the FAULT that ran.
std::int64_t fault_at(Launcher& mix, int n) {
  const std::vector<float> x(n, 2);
  std::vector<float> y(n);
  const LaunchChoice& choice = mix(nullptr, y.data(), x.data(), n, 0, 1);
  CHECK_MESSAGE(y == x, choice.description);
  return choice.parameters.at(0).second.integer();
}

void tune_into_database(const Sandbox& box, const std::string& flags = "") {
  box.tune(fmt::format("{} {}", kTuneMix, flags));
  REQUIRE(box.run("hiptune db add db.json out.json --allow-cpu").code == 0);
}

TEST_SUITE("engine") {
  TEST_CASE("no random call in any process or policy gets a wrong result from a planted fault" *
            kSlow) {
    constexpr int kRange = 6;
    constexpr int kEdit = 7;
    std::mt19937 random(28);
    for (int fault = 1; fault <= kEdit; ++fault) {
      const Sandbox box(Caching::own);
      plant(box, fault, fault % 2 == 0 ? "{}" : R"({"reference": null})");
      std::array policies = kNames<WhenUntuned>;
      std::ranges::shuffle(policies, random);
      const auto faults_run = [&](std::string_view policy) {
        const Outcome outcome =
            box.run(fmt::format("random_calls evidence/mix.json {} {}", policy, random() % 1000));
        REQUIRE_MESSAGE(outcome.code == 0, "fault ", fault, ", ", policy, ": ", outcome.output);
        return outcome.output;
      };
      // The fast one must still run where it is right.
      CHECK(faults_run("tune_now")[0] == '0' + (fault == kRange ? 0 : fault));
      if (fault == kEdit) box.write("evidence/offset.h", "#define OFFSET 1\n");
      for (const std::string_view policy : policies) faults_run(policy);
    }
  }

  TEST_CASE("a winner is checked once for a class of sizes, in the first process that needs it" *
            kSlow) {
    const Sandbox box;
    plant(box, 3);
    tune_into_database(box);
    for (const bool is_first : {true, false}) {
      Launcher mix = mix_in(box);
      for (int n = 1; n <= 1024; ++n) REQUIRE(fault_at(mix, n) == 3);
      CHECK(mix.checks() <= (is_first ? 80 : 0));
    }
  }

  TEST_CASE("a winner that has failed at one size keeps those at which it has passed") {
    const Sandbox box;
    plant(box, 1);
    tune_into_database(box);
    Launcher mix = mix_in(box);
    CHECK(fault_at(mix, 641) == 0);
    CHECK(fault_at(mix, 644) == 1);
    Launcher unchecking = mix_in(box, WhenUntuned::use_default);
    CHECK(fault_at(unchecking, 640) == 1);
    CHECK(fault_at(unchecking, 644) == 1);
    CHECK(fault_at(unchecking, 641) == 0);
    CHECK(fault_at(unchecking, 2048) == 0);
    CHECK(unchecking.checks() == 0);
  }

  TEST_CASE("a winner that does not fit the device at a size gives way") {
    const Sandbox box;
    plant(box, 3, R"json({"launch": {"shared_bytes": "n * 20 * FAULT"}})json");
    tune_into_database(box);
    Launcher mix = mix_in(box);
    CHECK(fault_at(mix, 640) == 3);
    CHECK(fault_at(mix, 8192) == 0);
  }

  TEST_CASE("a winner that a later search has found wrong is offered by nothing") {
    const Sandbox box;
    plant(box, 1);
    tune_into_database(box);
    tune_into_database(box, "-n 641");
    CHECK_HAS(box.run("hiptune db lookup db.json --kernel mix --size n=641").output,
              "\"FAULT\": 0");
    Launcher mix = mix_in(box);
    CHECK(fault_at(mix, 643) == 0);
  }

  TEST_CASE("a value that the problem no longer lists is neither launched nor applied") {
    const Sandbox box;
    plant(box, 3);
    tune_into_database(box);
    plant(box, 4);
    Launcher mix = mix_in(box);
    CHECK(fault_at(mix, 640) != 3);
    CHECK_HAS(box.run("hiptune apply evidence/mix.json out.json").output,
              "out.json: the problem no longer lists FAULT=3");
  }

  TEST_CASE("apply checks a winner again under other options, and one of an earlier release") {
    const Sandbox box;
    plant(box, 7);
    box.write("evidence/offset.h", "");
    plant(box, 7, R"({"compiler_options": ["-DOFFSET=0"]})");
    box.tune(kTuneMix);
    Json earlier = Json::parse(box.read("out.json"));
    earlier["hiptune"].erase("evidence");
    earlier["hiptune"]["source_hash"] = "0123";
    box.write("earlier.json", earlier.dump());
    for (const char* offset : {"0.0f", "1"}) {
      plant(box, 7, fmt::format(R"({{"compiler_options": ["-DOFFSET={}"]}})", offset));
      for (const char* file : {"out.json", "earlier.json"}) {
        CHECK_HAS(box.run(fmt::format("hiptune apply evidence/mix.json {}", file)).output,
                  offset[0] == '0' ? "#define FAULT 7" : "FAULT=7 fails under the present problem");
      }
    }
  }

  TEST_CASE("without a reference, a row that differs from the baseline cannot win") {
    const Sandbox box;
    plant(box, 1, R"({"reference": null, "sizes": {"n": 641}})");
    CHECK_HAS(box.tune(kTuneMix), "if it may differ, give y \"compare\": false");
    CHECK(box.results()["best"]["parameters"]["FAULT"] == 0);
  }

  TEST_CASE("a buffer that is known to be too short is refused") {
    const Sandbox box;
    box.write("db.json", "");
    Launcher mix = mix_in(box, WhenUntuned::tune_now);
    std::vector<float> both(128);
    std::array<LaunchArgument, 5> arguments{both.data(), both.data() + 64, 64, 0, 1};
    arguments[0].bytes = 63 * sizeof(float);
    CHECK_HAS(complaint_of([&] { mix.launch(nullptr, arguments); }),
              "y has 63 elements, but these sizes need 64");
  }
}

}  // namespace
}  // namespace hiptune::testing
