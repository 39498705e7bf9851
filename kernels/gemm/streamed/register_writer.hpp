// Writes tiles straight from registers, which works at any alignment of C. streamed.hpp describes
// the interface.
#pragma once

#include "../output.hpp"
#include "ring.hpp"

namespace tiled {

// `output_of` gives the Output for a Work.
template <class OutputOf>
class RegisterWriter {
 public:
  __device__ explicit RegisterWriter(OutputOf output_of) : output_of_(output_of) {}

  __device__ void prefetch_old(const Work& work) const {
    output_of_(work).for_lines_read(ptx::prefetch);
  }
  __device__ void load_old(Ring& /*ring*/, const Work& /*work*/) const {}
  __device__ int old_slices(const Work& /*work*/) const { return 0; }

  __device__ void start(Ring& /*ring*/, const Work& /*work*/) {}
  __device__ void continue_writing(Ring& /*ring*/) {}
  __device__ void add_old(Ring& /*ring*/, const Work& /*work*/, Sums& /*sums*/) {}
  __device__ __forceinline__ void write(Ring& /*ring*/, const Work& work, Sums& sums) {
    sums.write(output_of_(work));
  }
  __device__ void finish(Ring& /*ring*/) {}

 private:
  OutputOf output_of_;
};

}  // namespace tiled
