#include "cli/flag_names.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace hiptune {

std::string with_flag_names(std::string_view message) {
  std::string text(message);
  for (const auto& [option, flag] : {std::pair{"SessionOptions::devices", "--device"},
                                     {"SessionOptions::wave_size", "--wave-size"},
                                     {"SweepOptions::ranges", "--range"},
                                     {"SweepOptions::shapes", "--shapes"},
                                     {"SweepOptions::cross", "--cross"},
                                     {"SweepOptions::keep", "--keep"},
                                     {"Options::without_priors", "--no-prior"},
                                     {"SweepOptions::variants", "--each"},
                                     {"SweepOptions::fixed", "--fixed"},
                                     {"SweepOptions::winners", "--warm-start"},
                                     {"Options::precision", "--precision"},
                                     {"Options::sizes", "--size"},
                                     {"Options::scalars", "--arg"},
                                     {"Options::parameter_values", "--set"},
                                     {"Options::warm_start", "--warm-start"},
                                     {"Options::objective", "--objective"},
                                     {"Options::metrics", "--metric"},
                                     {"Options::energy", "--energy"},
                                     {"Options::compiler", "--compiler"},
                                     {"Options::output", "--output"},
                                     {"Options::fresh", "--fresh"},
                                     {"TimingMethod::timer", "--timer"},
                                     {"Query::sizes", "--size"},
                                     {"MpiJob", "--mpi"}}) {
    boost::replace_all(text, option, flag);
  }
  return text;
}

}  // namespace hiptune
