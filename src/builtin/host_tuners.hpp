// The built-in tuners that need host code. They reach the engine through the public interface
// alone.
#pragma once

#include "hiptune/problem.hpp"

namespace hiptune {

Tuner spmv_tuner();
Tuner tensor_transpose_tuner();

inline std::string flag_or(const Tuner::Given& given, const std::string& flag,
                           const std::string& usual) {
  return given.contains(flag) ? given.at(flag) : usual;
}

}  // namespace hiptune
