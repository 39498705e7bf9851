// What a kernel uses, in its own body and in the functions that it calls.
#pragma once

#include "init/kernel_facts.hpp"
#include "init/reader/cursors.hpp"

namespace hiptune::reader {

struct KernelCode {
  KernelBody body;
  /// The kernel and the source's own functions that it calls.
  std::vector<CXCursor> functions;
  /// The variables outside any function that it names.
  std::vector<CXCursor> globals;
  /// A class's base, where the code converts one to the other. libclang has no other way to tell
  /// the base of a template's instantiation.
  CursorMap<CXType> bases;

  bool contains(const Place& place) const;
};

KernelCode code_of(CXCursor kernel);

}  // namespace hiptune::reader
