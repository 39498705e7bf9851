#include "cli/commands.hpp"

int main(int argc, char** argv) { return hiptune::run_program(argc, argv); }
