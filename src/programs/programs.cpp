#include "programs/programs.hpp"

#include "api/access.hpp"
#include "cli/commands.hpp"
#include "tuners/tuners.hpp"

namespace hiptune {

int run_built_in(int argc, char** argv, const char* tuners) {
  return run_program(argc, argv, [names = std::string_view(tuners)] {
    Repertoire repertoire{.is_hiptune = names.empty()};
    for (const Tuner& tuner : {spmv_tuner(), tensor_transpose_tuner()}) {
      if (names.empty() || names == tuner.name) repertoire.host_tuners.push_back(host_tuner(tuner));
    }
    if (!repertoire.host_tuners.empty()) return repertoire;
    for (const std::string_view name : split(names, ','))
      repertoire.problems.push_back(load_problem(std::string(name)));
    return repertoire;
  });
}

}  // namespace hiptune
