// Lets an emulated matrix instruction reach the operands of every lane.
#pragma once

namespace hiptune_cpu {

// Waits for the whole wave, and returns a function from a lane's number to its `own`. The lanes go
// on in the order of their numbers, so lane 0 finds all the others still waiting, and can work out
// their results too. That is several times as fast as each lane working out its own.
template <class T>
auto meet_all_lanes(T& own) {
  const Exchange& wave = runtime.exchange(reinterpret_cast<unsigned long long>(&own), 0);
  if (wave.lanes != ~0ULL >> (64 - warpSize)) __trap();
  return [values = wave.values](int lane) -> T& { return *reinterpret_cast<T*>(values[lane]); };
}

template <class Number, int kColumns>
struct MatrixRow {
  typedef Number Type __attribute__((vector_size(kColumns * sizeof(Number))));
};

}  // namespace hiptune_cpu
