// The kernels that fill, check and time.
#include "comparing.hpp"

using hiptune_measure::ViewLayout;

// Fills runs of `width` components that start `step` components apart.
extern "C" __global__ void fill(void* data, Count count, int type, Count width, Count step,
                                Count seed, double low, double high) {
  ROLLED for (Count i = first_index(); i < count; i += stride()) {
    store(type, data, width == step ? i : i / width * step + i % width,
          low + (high - low) * unit_random(seed, i));
  }
}

// Moves a `share` of the components by `step` times their size, either towards zero or at random.
// The opposite step makes exactly the opposite moves. Whole numbers stay, as they may be counts or
// indices, and so do those that would leave the range from `low` to `high`.
extern "C" __global__ void perturb(void* data, Count count, int type, Count seed, double step,
                                   double share, int towards_zero, double low, double high) {
  ROLLED for (Count i = first_index(); i < count; i += stride()) {
    if (unit_random(seed, i) >= share) continue;
    const double value = load_any(type, data, i).value;
    if (!is_finite(value) || value == rint(value)) continue;
    store_any(type, data, i, value * (1 + fabs(step)));
    const double move = fabs(load_any(type, data, i).value - value);
    const bool goes_up =
        (towards_zero != 0 ? value < 0 : unit_random(seed + 1, i) < 0.5) == (step > 0);
    const bool fits = value - move >= low && value + move <= high;
    store_any(type, data, i, !fits ? value : goes_up ? value + move : value - move);
  }
}

// Maps integers linearly, from `least` on to `low` on. A `factor` of at least 1 keeps them apart.
extern "C" __global__ void stretch(void* data, Count count, int type, double least, double factor,
                                   double low, double high) {
  ROLLED for (Count i = first_index(); i < count; i += stride()) {
    const double value = load_any(type, data, i).value;
    store_any(type, data, i, fmin(low + floor((value - least) * factor), high));
  }
}

template <class Word>
__device__ void copy_word(char* dense, char* spread, int action) {
  Word* const to = reinterpret_cast<Word*>(action == ViewLayout::gather ? dense : spread);
  const Word* const from = reinterpret_cast<Word*>(action == ViewLayout::gather ? spread : dense);
  *to = action == ViewLayout::clear ? Word{} : *from;
}

extern "C" __global__ void copy_view(char* dense, char* view, Count words, ViewLayout layout,
                                     int action) {
  ROLLED for (Count i = first_index(); i < words; i += stride()) {
    char* spread = view;
    Count rest = i;
    ROLLED for (int axis = layout.axes - 1; axis >= 0; rest /= layout.extents[axis--]) {
      spread += static_cast<long long>(rest % layout.extents[axis]) * layout.stride_bytes[axis];
    }
    char* const own = dense + i * layout.word_bytes;
    if (layout.word_bytes == 16) copy_word<Words>(own, spread, action);
    if (layout.word_bytes == 4) copy_word<unsigned>(own, spread, action);
    if (layout.word_bytes == 1) copy_word<char>(own, spread, action);
  }
}

// Integers have no NaN, so their poison is made to differ from the right answer everywhere.
extern "C" __global__ void invert_bytes(unsigned char* to, const unsigned char* from, Count bytes) {
  ROLLED for (Count i = first_index(); i < bytes; i += stride()) to[i] = ~from[i];
}

// Looks at all bytes but those from `skip_begin` to `skip_end`.
extern "C" __global__ void find_change(const Words* now, const Words* before, Count words,
                                       Count skip_begin, Count skip_end, Findings* findings) {
  if (first_index() == 0) findings->change_search_pending = 0;
  const Count gap_begin = (skip_begin + 15) / 16;
  const Count gap = skip_end / 16 > gap_begin ? skip_end / 16 - gap_begin : 0;
  ROLLED for (Count i = first_index(); i < words - gap; i += stride()) {
    const Count word = i < gap_begin ? i : i + gap;
    const Words a = now[word];
    const Words b = before[word];
    if (a.low == b.low && a.high == b.high) continue;
    ROLLED for (int byte = 0; byte < 16; ++byte) {
      const Count changed = (byte < 8 ? a.low ^ b.low : a.high ^ b.high) >> byte % 8 * 8 & 0xff;
      const Count at = word * 16 + byte;
      if (changed == 0 || (at >= skip_begin && at < skip_end)) continue;
      atomicMin(&findings->first_changed_byte, at);
      return;
    }
  }
}

extern "C" __global__ void add_checksum(const Count* words, Count count, Count* checksum) {
  Count sum = 0;
  ROLLED for (Count i = first_index(); i < count; i += stride()) sum += scramble(words[i] + i);
  atomicAdd(checksum, sum);
}

// Reading leaves the cache full of clean lines. Writing would leave dirty ones, and the kernel
// that is timed next would pay for their write-back.
extern "C" __global__ void flush_cache(Words* zeros, Count count) {
  Count seen = 0;
  for (Count i = first_index(); i < count; i += stride()) {
    const Words words = zeros[i];
    seen |= words.low | words.high;
  }
  if (seen != 0) zeros[0].low = 0;
}

// Holds the queue until the host has filled it. The bound frees a host that waits for queue space.
// The gate counts polls and not cycles, since some AMD chips have no clock that is wide enough.
extern "C" __global__ void gate(const volatile int* open, int most_polls) {
  for (int polls = 0; *open == 0 && polls < most_polls; ++polls) {
  }
}
