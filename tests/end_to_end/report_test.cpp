#include "support/csv.hpp"
#include "tests/support/results_sample.hpp"

namespace hiptune::testing {
namespace {

/// Two sizes of one series, in hostile/, with such text wherever a user's can stand.
void write_hostile(const Sandbox& box, int trials) {
  std::vector<std::pair<int, double>> times;
  for (int i = 1; i <= trials; ++i) times.emplace_back(i, 1 + i * 7919 % 1009 / 8.0);
  for (const int n : {64, 128}) {
    Json file = results_sample(kHostileText, "gfx906", n, times);
    file["kernel_family"] = kHostileText;
    Json& own = file["hiptune"];
    own["work"] = {{"amount", 2e6}, {"unit", kHostileText}};
    own["vendor"] = {{"name", kHostileText}, {"status", "ok"}, {"message", ""}, {"time_ms", 2}};
    own["parameters"][kHostileText] = {kHostileText, 2};
    for (Json& trial : own["trials"])
      trial["parameters"][kHostileText] =
          trial["compile_ms"].get<int>() % 2 == 1 ? Json(kHostileText) : Json(2);
    own["trials"][0].update({{"status", "compile_failed"},
                             {"time_ms", nullptr},
                             {"message", kHostileText},
                             {"log", kHostileText}});
    box.write(fmt::format("hostile/hiptune_{}.json", n), file.dump());
  }
}

bool has_program(const std::string& name) { return std::filesystem::exists("/usr/bin/" + name); }

TEST_SUITE("engine") {
  TEST_CASE("a sweep has a file for each point, follows the last winner, and resumes") {
    const Sandbox box(Caching::own);
    const std::string command =
        "hiptune sweep scale.json --backend cpu --range n=100:50:220 --each ITEMS=1,2 --iters 1 "
        "--output out";
    box.run("mkdir -p out/hiptune_scale_32_n150_ITEMS2.json");
    const Outcome first = box.run(command);
    CHECK(first.code == 1);
    CHECK_HAS(first.output, "n150_ITEMS2.json failed: cannot write");
    CHECK(occurrences(first.output, "results match") == 15);
    CHECK(occurrences(first.output, "OK  cached") >= 9);
    CHECK(box.results("out/hiptune_scale_32_n200_ITEMS1.json")["sizes"]["n"] == 200);
    const Outcome second = box.run("rmdir out/*n150_ITEMS2.json; " + command);
    CHECK(second.code == 0);
    CHECK(occurrences(second.output, "results match") == 3);
    CHECK_HAS(second.output, "scale 32 ITEMS=1 | scale 32 ITEMS=2\n| n=100 |");

    const std::string ranged =
        "hiptune sweep scale.json --backend cpu --range n=100:100:200 --iters 1 --output more ";
    box.run(ranged + "--budget 1 --strategy random");
    CHECK(box.results("more/hiptune_scale_32_n100.json")["best"]["parameters"] ==
          box.results("more/hiptune_scale_32_n200.json")["best"]["parameters"]);
    CHECK(occurrences(box.run(ranged + "--fixed --warm-start out/*n100_ITEMS2.json").output,
                      "results match") == 2);
    for (const char* flags : {"--range m=1:1:2", "--range n=1:1:2", "--range m=1:1:9",
                              "--range m=1:0:2", "--each ITMS=1"})
      CHECK(box.run(ranged + flags).code == 2);
  }

  TEST_CASE("metrics and objectives come from the problem file or from flags") {
    const Sandbox box;
    box.problem(R"({"metrics": {"Tile": "BLOCK * ITEMS"}, "objective": "max:Tile"})");
    const std::string command =
        "problem.json --size n=256 --set BLOCK=64,128 --set ITEMS=1 --iters 1 ";
    CHECK_HAS(box.tune(command), "the greatest Tile, and the winner has 128");
    CHECK_HAS(box.tune(command + "--metric blocks=n/Tile --objective Tile,blocks"),
              "* Tile 64, blocks 4: BLOCK=64 ITEMS=1\n* Tile 128, blocks 2: BLOCK=128");
    CHECK_HAS(box.tune(command + "--objective tile", 2), "did you mean 'Tile'");
    CHECK_HAS(box.tune(command + "--objective time,energy", 2),
              "--energy: the cpu backend knows no");
    CHECK_HAS(box.tune(command + "--objective a,b,c", 2), "give one objective, or two");
  }

  TEST_CASE("users' text stays text in CSV and Markdown") {
    const Sandbox box;
    write_hostile(box, 3);
    const std::vector<CsvRow> rows =
        parse_csv(box.run("hiptune report hostile --format csv").output, "csv");
    REQUIRE(rows.size() == 7);
    for (const std::size_t column : {0, 2, 5, 12})
      CHECK(rows[1].cells.at(column) == std::string("'") + kHostileText);
    const std::string markdown = box.run("hiptune report hostile").output;
    CHECK(occurrences(markdown, "<") == 0);
    CHECK_HAS(markdown, "&lt;/script&gt; \\| \\*/");
    CHECK(occurrences(markdown, "\n%{") == 0);
    CHECK(box.run("hiptune report hostile --output out.xls").code == 2);
  }

  TEST_CASE("Octave loads the .m file" * doctest::skip(!has_program("octave-cli"))) {
    const Sandbox box;
    write_hostile(box, 3);
    box.write("plain.json", results_sample("A", "gfx906", 8, {{8, 0.5}}).dump());
    box.write("show.m",
              "series; printf('%g ', numel(who), k_32_A_order, k_32_A_size, k_32_A_time, "
              "eval(who('x*_size'){1}), "
              "eval(who('x*_perf'){1}) .* eval(who('x*_time'){1}))");
    CHECK_HAS(
        box.run("hiptune report hostile plain.json --output series.m && octave-cli --norc show.m")
            .output,
        "8 1 8 0.5 64 128 2 2 ");
  }

  TEST_CASE("Chromium opens the page, sorts and filters" * kSlow *
            doctest::skip(!has_program("chromium"))) {
    const Sandbox box;
    write_hostile(box, 20'000);
    REQUIRE(box.run("hiptune report hostile --output page.html").code == 0);
    box.write("page.html", box.read("page.html") + R"(<script>
      const first = () => part("tbody td").textContent, seen = [document.scripts.length, document.querySelectorAll("svg").length];
      for (const click of [1, 2]) { part("th").click(); seen.push(first()); }
      for (const words of ["block=77", "compile_failed"]) {
        Object.assign(part("#filter"), { value: words }).dispatchEvent(new Event("input"));
        seen.push(first(), part("#shown").textContent);
      }
      Object.assign(part("#run"), { selectedIndex: 1 }).dispatchEvent(new Event("change"));
      console.log([...seen, part("pre").textContent.endsWith("@x")].join());
      </script>)");
    const std::string log =
        box.run(
               "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
               "--user-data-dir=profile "
               "--enable-logging=stderr --dump-dom page.html 2>&1 >/dev/null | grep CONSOLE")
            .output;
    CHECK_HAS(log, "\"3,5,1,20000,77,1 of 20000,1,1 of 20000,true\"");
    CHECK_MESSAGE(occurrences(log, "CONSOLE") == 1, log);
  }
}

}  // namespace
}  // namespace hiptune::testing
