// Makes random calls of tests/cases/evidence/mix.json on the cpu backend, and prints the FAULT of
// each. The first is one on which no fault shows. Usage: random_calls PROBLEM WHEN_UNTUNED SEED
#include <algorithm>
#include <iostream>
#include <random>

#include "hiptune/launcher.hpp"

int main(int argc, char** argv) try {
  using namespace hiptune;
  if (argc != 4) throw std::invalid_argument("it takes a problem, a policy and a seed");
  const auto policy = static_cast<WhenUntuned>(std::ranges::find(kNames<WhenUntuned>, argv[2]) -
                                               kNames<WhenUntuned>.begin());
  Launcher mix(Problem::load(argv[1]),
               {.when_untuned = policy,
                .tuning = {.timing = {.statistic = Statistic::min, .iters = 3}},
                .session = {.backend = Backend::cpu},
                .key = std::vector<std::string>(),
                .on_warning = [](const std::string&) {}});
  std::mt19937 random(std::stoi(argv[3]));
  for (int call = 0; call < 8; ++call) {
    const auto is_odd = [&] { return call > 0 && random() % 3 == 0; };
    const int n = call > 0 && random() % 2 == 0 ? 513 + static_cast<int>(random() % 500) : 640;
    const int negates = is_odd() ? 1 : 0;
    const float alpha = is_odd() ? 2 : 1;
    const float magnitude = is_odd() ? 1000 : 1;
    std::vector<float> x(n);
    for (float& one : x) one = magnitude * std::uniform_real_distribution<float>(0.5, 1)(random);
    std::vector<float> wanted = x;
    for (float& one : wanted) one *= negates == 1 ? -alpha : alpha;
    std::vector<float> apart(n);
    std::vector<float>& y = is_odd() ? x : apart;
    const LaunchChoice& choice = mix(nullptr, y.data(), x.data(), n, negates, alpha);
    if (y != wanted) throw std::logic_error("a wrong result from " + choice.description);
    std::cout << choice.parameters.at(0).second.integer();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
