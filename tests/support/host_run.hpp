#pragma once

#include <complex>
#include <map>
#include <string>
#include <vector>

#include "problem/instance.hpp"

namespace hiptune::testing {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

/// A problem's buffers around one run of its reference on the cpu backend, in any precision.
struct ReferenceRun {
  std::map<std::string, Numbers> before;
  std::map<std::string, Numbers> after;
};

ReferenceRun run_reference(const Instance& instance);

}  // namespace hiptune::testing
