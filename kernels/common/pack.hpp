// Neighbouring elements that move in one instruction.
#pragma once

template <class T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  T items[kCount];

  __device__ __forceinline__ T& operator[](int i) { return items[i]; }
  __device__ __forceinline__ const T& operator[](int i) const { return items[i]; }
};

// A pack's bytes as one value. Compilers take a struct apart as soon as it is loaded, which has to
// wait for the load.
template <int kBytes>
struct Bits {
#ifdef __CUDACC_RTC__
  using Type = Pack<unsigned, kBytes / 4>;
#else
  typedef unsigned Type __attribute__((vector_size(kBytes)));
#endif
};
template <>
struct Bits<4> {
  using Type = unsigned;
};
template <>
struct Bits<2> {
  using Type = unsigned short;
};
template <>
struct Bits<1> {
  using Type = unsigned char;
};

// Keeps AMD's compiler from moving work on a value up to where it was loaded or computed.
template <class T>
__device__ __forceinline__ T first_used_here(T value) {
#ifdef __AMDGCN__
  if constexpr (sizeof(T) > 1) asm volatile("" : "+v"(value));
#endif
  return value;
}

// Keeps NVIDIA's compiler from computing a value anew in each pass of a loop.
__device__ __forceinline__ int held(int value) {
#ifdef __CUDACC_RTC__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// The same for its assembler, which sees through held() where a value stems from the thread's
// index. The whole wave must call it.
__device__ __forceinline__ int pinned(int value) {
#ifdef __CUDACC_RTC__
  value = __shfl_sync(~0U, value, threadIdx.x);
#endif
  return value;
}

__device__ __forceinline__ void* pinned_shared(void* address) {
#ifdef __CUDACC_RTC__
  const int offset = __shfl_sync(~0U, static_cast<int>(__cvta_generic_to_shared(address)), 0);
  address = __cvta_shared_to_generic(static_cast<unsigned>(offset));
#endif
  return address;
}

template <class To, class From>
__device__ __forceinline__ To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "no bit is lost or made up");
  To to;
  // hiprtc's memcpy moves single bytes, and NVRTC lacks the builtin.
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof(To));
#else
  __builtin_memcpy(&to, &from, sizeof(To));
#endif
  return to;
}

// Whether every column of a matrix starts with a whole pack.
template <int kCount, class T>
__device__ __forceinline__ bool is_aligned(const T* matrix, long long leading) {
  return leading % kCount == 0 && reinterpret_cast<size_t>(matrix) % alignof(Pack<T, kCount>) == 0;
}

// AMD's compiler takes a struct apart, and then shares the last element's access with the path
// for edges. A vector stays whole.
template <class Elements, int kBytes = sizeof(Elements)>
struct Moved {
  using Type = Elements;
};
template <class Elements>
struct Moved<Elements, 8> : Bits<8> {};
template <class Elements>
struct Moved<Elements, 16> : Bits<16> {};

// The address must be aligned to the pack.
template <int kCount, class T>
__device__ __forceinline__ Pack<T, kCount> load_pack(const T* from) {
#ifdef __AMDGCN__
  using Whole = typename Moved<Pack<T, kCount>>::Type;
  return same_bits<Pack<T, kCount>>(Whole(*reinterpret_cast<const Whole*>(from)));
#else
  return *reinterpret_cast<const Pack<T, kCount>*>(from);
#endif
}

template <int kCount, class T>
__device__ __forceinline__ void store_pack(T* to, const Pack<T, kCount>& pack) {
#ifdef __AMDGCN__
  using Whole = typename Moved<Pack<T, kCount>>::Type;
  *reinterpret_cast<Whole*>(to) = same_bits<Whole>(pack);
#else
  *reinterpret_cast<Pack<T, kCount>*>(to) = pack;
#endif
}
