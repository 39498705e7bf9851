// tests/formats holds a sample of each version of each format, as the release wrote it.
#include "hiptune/database.hpp"
#include "hiptune/optimize.hpp"
#include "results/journal.hpp"
#include "sweep/progress_file.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::string contents_of(const Sandbox& box, const std::string& csv) {
  box.write("times.csv", csv);
  std::string text;
  for (const Trial& trial : read_recording(box.path("times.csv")).trials) {
    text += fmt::format("{} {};", describe(trial.parameters), trial.time_ms().value_or(0));
  }
  return text;
}

TEST_SUITE("unit") {
  TEST_CASE("a results file of format 1 opens") {
    const std::vector<Trial> trials = read_recording("tests/formats/results-1.json").trials;
    REQUIRE(trials.size() == 3);
    CHECK(describe(trials[0].parameters) == "MODE=0");
    CHECK(trials[0].timing->samples > 1);
    CHECK(trials[1].status == Status::compile_failed);
    CHECK_HAS(trials[1].log, "#error");
    CHECK(trials[2].duplicate);
  }

  TEST_CASE("a recording of format 1 opens, with its problem") {
    const RecordedProgram program = RecordedProgram::read("tests/formats/recording-1");
    REQUIRE(program.kernels.size() == 2);
    CHECK_HAS(program.lines().at(0), "in 3 launches, replayed rightly");
    const Problem problem = Problem::load(program.folder / program.kernels[0].problem);
    CHECK(problem.definition().edits.size() == 4);
    CHECK(problem.definition().other_calls.size() == 2);
  }

  TEST_CASE("a journal of each format resumes") {
    for (const char* sample : {"tests/formats/journal-1.jsonl", "tests/formats/journal-2.jsonl"}) {
      const Sandbox box;
      const std::string text = read_bytes(sample, kMiB);
      box.write("out.journal", text);
      const Json header = Json::parse(text.substr(0, text.find('\n')));
      Fingerprint fingerprint;
      for (const auto& part : header["fingerprint"].items())
        fingerprint.emplace_back(part.key(), part.value());
      // The second opening reads what the first has migrated.
      for (int opening = 0; opening < 2; ++opening) {
        const std::vector<Trial> trials =
            Journal(box.path("out"))
                .open(fingerprint, {.planned = 12}, false, [](const Trial&) { return true; })
                .trials;
        REQUIRE(trials.size() == 3);
        CHECK(trials[0].timing);
        CHECK(trials[2].status == Status::wrong_result);
      }
    }
  }

  TEST_CASE("a database of each format opens, and is written back whole") {
    for (const char* sample :
         {"tests/formats/database-1.json", "tests/formats/database-2.json",
          "tests/formats/database-3.json", "tests/formats/python-winners-2.json"}) {
      const Sandbox box;
      box.write("db.json", read_bytes(sample, kMiB));
      Database::update(box.path("db.json"), [](Database&) {});
      const Json written = Json::parse(box.read("db.json"));
      CHECK(written["format"] == 3);
      const Json given = Json::parse(read_bytes(sample, kMiB));
      for (const char* key : {"records", "checks"})
        CHECK(written.value(key, Json::array()) == given.value(key, Json::array()));
    }
  }

  TEST_CASE("a progress file of format 1 resumes its own series only") {
    const Sandbox box;
    box.write("progress", read_bytes("tests/formats/progress-1.json", kMiB));
    const ProgressFile progress(box.path("progress"), "host CPU tune all ", false);
    CHECK(progress.is_finished("hiptune_xaxpy_32.json"));
    CHECK_FALSE(progress.is_finished("hiptune_xgemm_32.json"));
    CHECK_FALSE(
        ProgressFile(box.path("progress"), "another", false).is_finished("hiptune_xaxpy_32.json"));
  }

  TEST_CASE("a CSV as people save it reads as a clean one") {
    const Sandbox box;
    for (const char* csv :
         {"a,b,time_ms\n1,x y,0.5\n2,true,\n", "a,b,time_ms,,\n1.0,x y,0.5,,\n2.0,true,,,\n",
          "\uFEFFa,b,Time_MS\r\n\r\n1,x y,0.5\r\n2,TRUE,",
          "\na;b;time_ms\r1; x y ;5e-1\r2;True;\r;;\r",
          "\"a\"\t\"time_ms\"\t\"b\"\n\"1\"\t.5\t\"x y\"\n2\t\ttrue\n"}) {
      CHECK(contents_of(box, csv) == "a=1 b=x y 0.5;a=2 b=True 0;");
    }
  }

  TEST_CASE("a bad CSV is refused with the line and the cause") {
    const Sandbox box;
    for (const auto& entry : std::map<std::string, std::string>{
             {"a,b\n1,2\n", "line 1: expected a header"},
             {"Title,,\na,b,time_ms\n", "nothing above it"},
             {"a,a,time_ms\n", "column 2"},
             {"a,time_ms\n1,2\n2\n", "line 3: 1 cells"},
             {"a;time_ms\n1;0,5\n", "line 2: time_ms is '0,5'"},
             {"a,time_ms\n1,nan\n", "line 2"},
             {"a,time_ms\n1,2\n1,3\n", "line 3 repeats the configuration of line 2"},
             {"a,time_ms\n\"1,2\n", "never closed"},
             {"", "records no time"},
             {"{}", "not a results file"}}) {
      CHECK_HAS(complaint_of([&] { contents_of(box, entry.first); }), entry.second);
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
