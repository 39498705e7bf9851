#include "problem/space/config.hpp"
#include "tests/support/records.hpp"
#include "tests/support/results_sample.hpp"

namespace hiptune::testing {
namespace {

void add(const Sandbox& box, const Json& file, const std::string& database = "db.json") {
  box.write("in.json", file.dump());
  const Outcome outcome = box.run("hiptune db add " + database + " in.json");
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
}

/// "BLOCK level size", or the complaint.
std::string looked_up(const Sandbox& box, const std::string& flags) {
  const Outcome outcome = box.run("hiptune db lookup db.json --kernel k " + flags);
  if (outcome.code != 0) return outcome.output;
  const Json json = Json::parse(outcome.output);
  return fmt::format("{} {} {}", json["parameters"]["BLOCK"].dump(),
                     json["match"]["level"].get<std::string>(),
                     json["match"]["size"].get<std::string>());
}

void fill_database(const Sandbox& box) {
  add(box, results_sample("A", "gfx906:sramecc+:xnack-", 1024, {{64, 1}, {128, 1.1}, {256, 3}}));
  add(box, results_sample("B", "gfx906", 1024, {{64, 3}, {128, 1.1}, {256, 1}}));
  add(box, results_sample("A", "gfx906", 65536, {{512, 1}, {256, 2}, {192, 3}}));
  add(box, results_sample("C", "gfx1030", 1024, {{32, 1}, {128, 4}, {256, 1.1}}));
  add(box, results_sample("N", "sm_90", 1024, {{32, 1}, {64, 1.1}}));
}

Json clblast_sample(double time) {
  Json json = Json::parse(
      R"({"kernel_family": "xaxpy", "precision": "32", "arg_n": "4096", "arg_alpha": "2.00",
    "clblast_device_type": "GPU", "clblast_device_vendor": "NVIDIA", "clblast_device_architecture": "SM9.0",
    "clblast_device_name": "N", "results": [{"kernel": "X", "time": 1, "parameters": {"PRECISION": 32, "WGS": 64}},
    {"kernel": "X", "time": 2, "parameters": {"PRECISION": 32, "WGS": 128}}]})");
  json["results"][0]["time"] = time;
  return json;
}

TEST_SUITE("engine") {
  TEST_CASE("a lookup falls back by device and size, and keeps the constraints") {
    const Sandbox box;
    fill_database(box);
    for (const auto& [flags, wanted] : std::map<std::string, std::string>{
             {"--device A --size n=1024", "64 device exact"},
             {"--device A --size n=32768", "512 device nearest"},
             {"--device A --size n=33024", "256 device nearest"},
             {"--device A --size n=32832", "192 device nearest"},
             {"--device A --size n=32896", "64 device nearest"},
             {"--device Z --arch gfx906:xnack- --size n=1024", "128 architecture exact"},
             {"--arch gfx1100 --size n=1024", "256 vendor exact"},
             {"--device A --size n=32", "db.json: no configuration of k meets its constraints"},
             {"--arch sm_80 --size n=1024", "32 vendor exact"},
             {"--size n=1024", "256 global exact"},
             {"--size m=1", "unknown size 'm'"},
             {"--precision 64", "no record in precision 64"}}) {
      CHECK_HAS(looked_up(box, flags), wanted);
    }
  }

  TEST_CASE("the exported header finds what the command finds") {
    const Sandbox box;
    fill_database(box);
    Json hostile = results_sample(kHostileText, "gfx942", 4096, {{64, 2}, {128, 1}});
    hostile["hiptune"]["offers"] = {
        "BLOCK in ([b for b in [64, 128] if b * 8 <= n or not n % 3] + [32] * (n > 9))",
        "BLOCK in list(range(n, 0, -192)) or BLOCK not in range(n // 32)",
        "1 < max(ceil_div(n, BLOCK), 2) ** 2 // 3 + (n & -n) if n != 640 else 1 / (n - 640)"};
    add(box, hostile);
    box.write("name", kHostileText);
    std::string calls;
    std::string wanted;
    Random random(3);
    for (int i = 0; i < 80; ++i) {
      const std::string device = std::array{"", "A", "B", "N", "Z", kHostileText}[i % 6];
      const std::string architecture = std::array{
          "", "", "gfx906:xnack-", "gfx942", "gfx1151", "sm_89", "other"}[random_below(random, 7)];
      const std::size_t n = (32 << random_below(random, 9)) * (1 + random_below(random, 6));
      calls += fmt::format("show(R\"~({})~\", \"{}\", {});\n", device, architecture, n);
      const std::string found =
          looked_up(box, fmt::format("--device \"{}\" --arch '{}' --size n={}",
                                     i % 6 == 5 ? "$(cat name)" : device, architecture, n));
      wanted += (found.starts_with("hiptune:") ? "none" : found) + '\n';
    }
    box.write("main.cpp", R"(#include <cstdio>
      #include "tuned.hpp"
      void show(const char* device, const char* architecture, long long n) {
        const char* levels[] = {"", "device", "architecture", "vendor", "global"};
        const tuned::Found found = tuned::nearest("k", "32", device, architecture, {{"n", n}});
        if (bool(tuned::lookup("k", "32", device, architecture, {{"n", n}})) != found.is_checked) std::puts("unchecked");
        if (!found) std::puts("none");
        else std::printf("%g %s %s\n", found.number("BLOCK"), levels[int(found.match)], found.exact_size ? "exact" : "nearest");
      }
      int main() {)" + calls + "}");
    CHECK(box.run("hiptune db export db.json --output tuned.hpp && g++ -std=c++17 -Wall -Wextra "
                  "-Wconversion -Werror main.cpp && ./a.out")
              .output == wanted);
  }

  TEST_CASE("the header agrees on scalars, partitions, choices, size names and failures") {
    const Sandbox box;
    Random random(5);
    const auto any_of = [&](const std::vector<int>& values) {
      return values[random_below(random, values.size())];
    };
    const auto any_sizes = [&](const std::vector<int>& lengths) {
      Assignment sizes{{"n", any_of(lengths)}, {"transA", any_of({111, 112})}};
      if (any_of({0, 0, 1}) == 1) sizes.emplace_back("m", 8);
      return sizes;
    };
    Database database;
    for (int i = 0; i < 40; ++i) {
      Results results = run_with({{any_of({0, 1}), 5}});
      for (const Trial& trial :
           run_with({{2, any_of({0, 1, 2, 9})}, {3, any_of({0, 1, 3, 9})}}).trials)
        results.trials.push_back(trial);
      results.run.sizes = any_sizes({64, 512, 4096});
      results.run.constant_scalars = {{"alpha", any_of({1, 2})}, {"beta", any_of({0, 2})}};
      results.run.target.name = i % 3 == 0 ? "B" : "A";
      results.run.target.compute_units = any_of({38, 304});
      database.add(record_of(results));
    }
    std::string calls;
    std::string wanted;
    for (int i = 0; i < 300; ++i) {
      Query query{.kernel = "k",
                  .device = {std::array{"", "A", "B"}[i % 3], i % 2 == 0 ? "sm_90a" : "",
                             any_of({0, 38, 304, 7})},
                  .sizes = any_sizes({64, 100, 512, 3000})};
      if (any_of({0, 1}) == 1) query.scalars.emplace_back("beta", any_of({0, 2, 2, 3}));
      if (any_of({0, 1}) == 1) query.scalars.emplace_back("alpha", any_of({1, 2}));
      const std::optional<Match> match = database.lookup(query);
      wanted += match ? fmt::format("{} {}\n", describe(match->parameters),
                                    static_cast<int>(match->level) + 1)
                      : "P=-1 0\n";
      const auto list = [](const Assignment& entries) {
        std::string text;
        for (const auto& [name, value] : entries)
          text += fmt::format("{{\"{}\", {}}},", name, value.display());
        return text;
      };
      calls +=
          fmt::format("show(tuned::nearest(\"k\", \"32\", \"{}\", \"{}\", {{{}}}, {{{}}}, {}));\n",
                      query.device.device, query.device.architecture, list(query.sizes),
                      list(query.scalars), query.device.compute_units);
    }
    box.write("tuned.hpp", database.header_text());
    box.write("main.cpp", R"(#include <cstdio>
      #include "tuned.hpp"
      void show(const tuned::Found& found) { std::printf("P=%g %d\n", found ? found.number("P") : -1, int(found.match)); }
      int main() {)" + calls + "}");
    CHECK(box.run("g++ -std=c++17 -Wall -Wextra -Wconversion -Werror main.cpp && ./a.out").output ==
          wanted);
  }

  TEST_CASE("flags select by scalar, method and compute units, and another compiler shows") {
    const Sandbox box;
    Json general = results_sample("A", "gfx942", 1024, {{64, 1}});
    general["hiptune"].update({{"scalars", {{"beta", 2}}}, {"compiler", "hiprtc 6.2 -O3"}});
    add(box, general);
    Json special = results_sample("A", "gfx942", 1024, {{128, 1}});
    special["hiptune"].update({{"scalars", {{"beta", 0}}}, {"compiler", "hiprtc 6.4 -O3"}});
    special["hiptune"]["timing"]["cache"] = "warm";
    special["hiptune"]["device"]["compute_units"] = 38;
    add(box, special);
    for (const std::string flags : {"--arg beta=0", "--cache warm", "--compute-units 38"}) {
      CHECK(looked_up(box, "--device A " + flags) == "128 device exact");
      CHECK(occurrences(box.run("hiptune db list db.json " + flags).output, "gfx942") == 1);
    }
    CHECK_HAS(looked_up(box, "--arg beta=2 --cache warm"), "no record with beta=2 and cache=warm");
    CHECK_HAS(box.run("hiptune db lookup db.json --kernel k --arg beta=2").output,
              R"("compiler": "other")");
    CHECK_HAS(box.run("hiptune db list db.json --cache cold").output,
              "other compiler | BLOCK=64 | hiprtc 6.2");
    CHECK_HAS(box.run("hiptune db remove db.json --arg beta=0").output, "with beta=0, cache=warm");
  }

  TEST_CASE("a tensor transpose has records of each rank") {
    const Sandbox box;
    for (const char* shape : {"8,8,8", "8,8"}) {
      REQUIRE(box.run(fmt::format(
                          "hiptune_tensor_transpose --backend cpu --shape {} --budget 1 --output "
                          "out.json && hiptune db add db.json out.json --allow-cpu",
                          shape))
                  .code == 0);
    }
    CHECK(occurrences(box.run("hiptune db list db.json").output, "current") == 2);
    CHECK_HAS(box.run("hiptune db lookup db.json --kernel tensor_transpose --size d2=8").output,
              R"("order": 321)");
  }

  TEST_CASE("a newer measurement replaces an older one, and changes are named") {
    const Sandbox box;
    add(box, results_sample("A", "gfx906", 1024, {{64, 1}}));
    Json later = results_sample("A", "gfx906", 1024, {{128, 5}});
    later["hiptune"].update({{"date", "2027-01-01T00:00:00Z"}, {"source_hash", "other"}});
    box.write("later.json", later.dump());
    CHECK_HAS(box.run("cp db.json old.json; hiptune db add db.json later.json").output,
              "the source of k in precision 32 has changed");
    CHECK_HAS(box.run("hiptune db add db.json in.json").output, "Kept a newer record");
    CHECK(looked_up(box, "--device A") == "128 device exact");
    CHECK(box.run("hiptune db diff old.json db.json").code == 1);
    CHECK_HAS(box.run("hiptune db diff db.json old.json && echo fine").output, "-80.0%");
    CHECK(box.run("hiptune db diff db.json db.json").code == 0);
    CHECK_HAS(
        box.run(
               R"(sed 's/BLOCK/TILE/g; s/"A"/"B"/; s/2027/2028/' later.json > new.json; hiptune db add db.json new.json)")
            .output,
        "only in this file: [TILE]");
    CHECK_HAS(box.run("hiptune db list db.json --device A").output, "other parameters");
    CHECK(box.run("hiptune db remove db.json").code == 2);
    CHECK(box.run("hiptune db remove db.json --device B").code == 0);
    CHECK(looked_up(box, "--device A") == "128 device exact");
  }

  TEST_CASE("one bad file leaves the database as it was") {
    const Sandbox box;
    add(box, clblast_sample(1));
    const std::string before = box.read("db.json");
    box.write("good.json", results_sample("A", "gfx906", 1024, {{64, 1}}).dump());
    const auto expect_refusal = [&](const std::string& text, const std::string& part) {
      box.write("bad.json", text);
      const Outcome outcome = box.run("hiptune db add db.json good.json bad.json");
      CHECK(outcome.code == 2);
      CHECK_HAS(outcome.output, "bad.json: ");
      CHECK_HAS(outcome.output, part);
      CHECK(box.read("db.json") == before);
    };
    expect_refusal("{", "parse error");
    expect_refusal("[]", "expected an object");
    expect_refusal(read_text("tests/formats/results-1.json", kMiB), "--allow-cpu");
    for (const auto& [pointer, value, part] :
         std::vector<std::tuple<std::string, Json, std::string>>{
             {"/clblast_device_architecture", nullptr, "'clblast_device_architecture' is missing"},
             {"/precision", "33", "unknown precision"},
             {"/precision", "64", "the file's precision is 64"},
             {"/arg_n", "many", "arg_n"},
             {"/results", Json::array(), "there are none"},
             {"/results/1/kernel", "Y", "another kernel"},
             {"/results/1/parameters/MORE", 1, "other parameters"},
             {"/results/0/time", "fast", "results[0].time"}}) {
      Json file = clblast_sample(1);
      file[Json::json_pointer(pointer)] = value;
      expect_refusal(file.dump(), part);
    }
  }

  TEST_CASE("CLBlast's files have names of their own, several sizes, and can be measured again") {
    const Sandbox box;
    add(box, clblast_sample(1));
    Json other = clblast_sample(1);
    other.update({{"arg_n", 64}, {"device_core_clock", "1"}});
    add(box, other);
    add(box, clblast_sample(3));
    const std::string lookup =
        "hiptune db lookup db.json --kernel clblast_xaxpy --arch sm_90 --size n=";
    CHECK_HAS(box.run(lookup + "4096").output, "\"WGS\": 128");
    CHECK_HAS(box.run(lookup + "64").output, "\"WGS\": 64");
    other["results"][0]["time"] = -1;
    add(box, other);
    CHECK_HAS(box.run(lookup + "64 --arg alpha=2").output, "\"WGS\": 128");
  }

  TEST_CASE("writers at the same time lose nothing") {
    const Sandbox box;
    for (int i = 1; i <= 16; ++i)
      box.write(fmt::format("{}.in", i), results_sample("A", "gfx906", 64 * i, {{64, 1}}).dump());
    box.run("for file in *.in; do hiptune db add db.json $file & done; wait");
    CHECK(Json::parse(box.read("db.json"))["records"].size() == 16);
    CHECK_FALSE(std::filesystem::exists(box.path("db.json.lock")));
  }

  TEST_CASE("a database of format 1 opens") {
    const Sandbox box;
    box.write("db.json", read_text("tests/formats/database-1.json", kMiB));
    CHECK_HAS(box.run("hiptune db lookup db.json --kernel faults").output, "\"MODE\": 0");
    // The record's own results file brings what format 1 did not keep.
    box.write("in.json", read_text("tests/formats/results-1.json", kMiB));
    CHECK(box.run("cp db.json old.json; hiptune db add db.json in.json --allow-cpu").code == 0);
    CHECK(Json::parse(box.read("db.json"))["records"].size() == 1);
    CHECK_HAS(box.run("hiptune db diff old.json db.json").output, "1 within the noise");
  }
}

}  // namespace
}  // namespace hiptune::testing
