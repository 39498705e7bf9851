// Plays random sequences of what users do, and checks after each step what they are promised.
#include <set>

#include "hiptune/database.hpp"
#include "problem/space/config.hpp"
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCopiesKept = 10;

class User {
 public:
  explicit User(std::uint64_t seed) : random_(seed) { edit(); }

  void take_a_step() {
    const std::uint64_t action = random_below(random_, 10);
    if (action < 3) {
      run("hiptune tune problem.json --output out.json" + any_flags());
    } else if (action < 4) {
      interrupt();
    } else if (action < 5) {
      edit();
    } else if (action < 7) {
      run("hiptune sweep problem.json --output . --range n=256:256:512" + any_flags());
    } else {
      add_to_database();
    }
    require_every_measurement();
    require_right_lookups();
  }

  int lookups() const { return lookups_; }

 private:
  /// Holds the source's hash, n, alpha and MODE.
  using Case = std::tuple<std::string, std::int64_t, double, std::int64_t>;

  std::string any_of(const std::vector<std::string>& texts) {
    return texts[random_below(random_, texts.size())];
  }

  std::string any_flags() {
    std::string flags = " --backend cpu --iters 1 --arg alpha=" + any_of({"1", "2"});
    return flags +
           any_of({"", "", " --set MODE=0,1", " --set MODE=2,3", " --set MODE=3", " --fresh"});
  }

  void run(const std::string& script) {
    history_ += script + '\n';
    const Outcome outcome = box_.run(script);
    REQUIRE_MESSAGE(outcome.code != 2, history_, outcome.output);
  }

  /// Higher modes are faster. Mode 3 is right only where alpha is 1, and mode 2 only in even
  /// versions.
  void edit() {
    history_ += "edit\n";
    write_modes(box_, 4,
                fmt::format(R"(for (volatile int slow = 0; slow < 40 * (3 - MODE); ++slow) {{}}
      if (MODE == 1 && i == 0 && access("hang", 0) == 0) for (creat("hanging", 0600); clock64() > 0;) {{}}
      y[i] = (MODE == 3 ? 1 : alpha) * x[i] + (MODE == 2) * ({} % 2);)",
                            ++version_),
                R"({"sizes": {"n": 256}, "also_check": null})");
    box_.write("problem.hip",
               "extern \"C\" int access(const char*, int), creat(const char*, int);" +
                   box_.read("problem.hip"));
  }

  void interrupt() {
    run(fmt::format(
        R"(touch hang; hiptune tune problem.json --output out.json --timeout 60 {} & tuner=$!
      until [ -e hanging ] || ! kill -0 $tuner; do sleep 0.01; done
      kill -TERM $tuner; wait $tuner; rm -f hang hanging)",
        any_flags()));
  }

  /// Returns the results files and their numbered copies.
  std::vector<Path> results_files() const {
    std::set<Path> files;
    for (const Path& file : fs::directory_iterator(box_.path("."))) {
      const std::string name = file.filename();
      if ((name.starts_with("out.json") || name.starts_with("hiptune_scale")) &&
          name.find("journal") == std::string::npos)
        files.insert(file);
    }
    return {files.begin(), files.end()};
  }

  /// Any file may come, even one that later runs have outdated.
  void add_to_database() {
    const std::vector<Path> files = results_files();
    for (int i = 0; i < 3 && !files.empty(); ++i) {
      const Path& file = files[random_below(random_, files.size())];
      const Results results = read_results(file);
      if (!results.best()) continue;
      run("hiptune db add db.json --allow-cpu " + file.filename().string());
      for (const Trial& trial : results.trials) {
        if (trial.status == Status::wrong_result) {
          wrong_.emplace(results.run.source_hash, results.run.sizes[0].second.integer(),
                         results.run.constant_scalars[0].second.number(),
                         trial.parameters[0].second.integer());
        }
      }
    }
  }

  void require_every_measurement() {
    std::set<std::string> held;
    std::map<std::string, std::size_t> files_by_output;
    for (const Path& file : results_files()) {
      const std::string name = file.filename();
      const std::string output = name.substr(0, name.find(".json"));
      ++files_by_output[output];
      for (const Trial& trial : read_results(file).trials) {
        if (!trial.timing) continue;
        const std::string row =
            fmt::format("{} {} {}", output, describe(trial.parameters), trial.timing->time);
        held.insert(row);
        measurements_.emplace(output, row);
      }
    }
    for (const auto& [output, row] : measurements_) {
      if (files_by_output[output] <= kCopiesKept)
        REQUIRE_MESSAGE(held.contains(row), history_, row);
    }
  }

  void require_right_lookups() {
    if (!fs::exists(box_.path("db.json"))) return;
    const Database database = Database::read(box_.path("db.json"));
    for (const std::int64_t n : {256, 512}) {
      for (const std::vector<double>& alphas : {std::vector{1.0}, {2.0}, {1.0, 2.0}}) {
        Query query{.kernel = "scale", .sizes = {{"n", n}}};
        if (alphas.size() == 1) query.scalars = {{"alpha", alphas[0]}};
        const std::optional<Match> match = database.lookup(query);
        if (!match) continue;
        ++lookups_;
        for (const double alpha : alphas) {
          const Case offered{match->record->source_hash, n, alpha,
                             match->parameters[0].second.integer()};
          REQUIRE_MESSAGE(!wrong_.contains(offered), history_, "n=", n, " alpha=", alpha);
        }
      }
    }
  }

  Sandbox box_;
  Random random_;
  int version_ = 0;
  int lookups_ = 0;
  std::string history_;
  std::set<std::pair<std::string, std::string>> measurements_;
  std::set<Case> wrong_;
};

TEST_SUITE("recovery") {
  TEST_CASE("no sequence of commands loses a measurement or offers what was found wrong" * kSlow) {
    int lookups = 0;
    for (const std::uint64_t seed : {1, 2, 3, 4}) {
      User user(seed);
      for (int step = 0; step < 24; ++step) user.take_a_step();
      lookups += user.lookups();
    }
    CHECK(lookups > 100);
  }
}

}  // namespace
}  // namespace hiptune::testing
