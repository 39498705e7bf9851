#include <regex>

#include "support/text.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Runs a command in a pseudo-terminal, checks that every line fits, and returns the text that
/// stays on the screen.
std::string screen_of(const Sandbox& box, const std::string& command, std::size_t width) {
  const Outcome outcome = box.run(fmt::format(
      "TERM=xterm NO_COLOR= script -qec 'stty cols {}; {}' /dev/null </dev/null", width, command));
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
  static const std::regex kEscapeSequence("\033\\[[0-9]*[mK]");
  const std::string text = std::regex_replace(outcome.output, kEscapeSequence, "");
  std::string screen;
  for (const std::string_view line : split(text, '\n')) {
    // A carriage return ends the line, or else lets it overwrite the progress.
    std::string_view shown;
    for (const std::string_view part : split(line, '\r')) {
      CHECK_MESSAGE(part.size() <= width, text);
      if (!part.empty()) shown = part;
    }
    screen.append(shown).push_back('\n');
  }
  return screen;
}

TEST_SUITE("engine") {
  TEST_CASE("the GEMM's table fits a terminal, with its fixed parameters above it" * kSlow) {
    const Sandbox box;
    for (const std::size_t width : {80, 120, 200}) {
      const std::string screen = screen_of(
          box,
          fmt::format("hiptune_xgemm --backend cpu -m 32 -n 32 -k 16 --budget 2 --fresh {}",
                      kQuickly),
          width);
      CAPTURE(screen);
      const std::size_t table = screen.find("\n\n");
      const std::string notes = screen.substr(0, table);
      const std::string rows = screen.substr(table, screen.find("* Stopped") - table);
      CHECK_HAS(notes, "* Fixed parameters: ");
      CHECK_HAS(notes, "TRANS_A=0");
      CHECK(occurrences(rows, "TRANS_A") == 0);
      CHECK(occurrences(rows, "TILE_M") == 1);
      CHECK(occurrences(rows, "GFLOPS") == 1);
      CHECK(occurrences(rows, " ok\n") + occurrences(rows, " reference OK\n") +
                occurrences(rows, " results match\n") >=
            3);
    }
  }

  TEST_CASE("a narrow terminal shows the whole message of a failure") {
    const Sandbox box;
    box.problem(R"({"parameters": {"BLOCK": [64, 128], "ITEMS": [1]}})",
                scale_kernel("y[i] = BLOCK == 64 ? alpha * x[i] : 0;"));
    const std::string screen =
        screen_of(box, "hiptune tune problem.json --backend cpu --output out.json", 50);
    const std::string message = box.trials_by("BLOCK").at(128).at("message");
    CHECK_HAS(std::regex_replace(screen, std::regex("\n +"), " "),
              "failed wrong result: " + message);
  }

  TEST_CASE("a database's list fits a terminal") {
    const Sandbox box;
    box.tune("scale.json --budget 2");
    REQUIRE(box.run("hiptune db add db.json out.json --allow-cpu").code == 0);
    const std::string screen = screen_of(box, "hiptune db list db.json", 60);
    CHECK_HAS(screen, "kernel  precision");
    CHECK_HAS(screen, "best: BLOCK=");
  }
}

}  // namespace
}  // namespace hiptune::testing
