#include "programs/programs.hpp"

int main(int argc, char** argv) { return hiptune::run_built_in(argc, argv, HIPTUNE_TUNERS); }
