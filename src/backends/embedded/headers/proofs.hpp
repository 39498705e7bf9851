// Lets the compiler prove that it was given what the tuner meant. This comes after the source and
// the parameters' macros, so every name in it starts with hiptune_.
#define HIPTUNE_QUOTED(...) #__VA_ARGS__
#define HIPTUNE_TEXT(...) HIPTUNE_QUOTED(__VA_ARGS__)

#ifdef __CUDACC_RTC__
#define HIPTUNE_OFFSET(type, member) __INTADDR__(&((type*)0)->member)
#else
#define HIPTUNE_OFFSET(type, member) __builtin_offsetof(type, member)
#endif

__host__ __device__ constexpr bool hiptune_same(const char* hiptune_a, const char* hiptune_b) {
  return *hiptune_a == *hiptune_b &&
         (*hiptune_a == 0 || hiptune_same(hiptune_a + 1, hiptune_b + 1));
}

// Gives the type of a kernel's parameter. Past the last one it is a pointer, so that a wrong count
// of arguments draws only its own message.
template <int hiptune_place, class hiptune_kernel>
struct hiptune_parameter {
  using hiptune_type = void*;
};
template <int hiptune_place, class hiptune_first, class... hiptune_rest>
struct hiptune_parameter<hiptune_place, void (*)(hiptune_first, hiptune_rest...)>
    : hiptune_parameter<hiptune_place - 1, void (*)(hiptune_rest...)> {};
template <class hiptune_first, class... hiptune_rest>
struct hiptune_parameter<0, void (*)(hiptune_first, hiptune_rest...)> {
  using hiptune_type = hiptune_first;
};

struct hiptune_any_pointer {
  template <class hiptune_target>
  __host__ __device__ operator hiptune_target*() const;
};

// A buffer's address suits a pointer, and a struct that wraps one, but no struct of numbers.
template <class hiptune_type, class = void>
constexpr bool hiptune_wraps_address = false;
template <class hiptune_type>
constexpr bool
    hiptune_wraps_address<hiptune_type, decltype(void(hiptune_type{hiptune_any_pointer{}}))> = true;
template <class hiptune_type>
constexpr bool hiptune_holds_address = hiptune_wraps_address<hiptune_type>;
template <class hiptune_type>
constexpr bool hiptune_holds_address<hiptune_type*> = true;

// An array would decay to a pointer as a function's parameter, so a struct of its size stands in.
template <class hiptune_member>
struct hiptune_by_value {
  using hiptune_type = hiptune_member;
};
template <class hiptune_item, unsigned long hiptune_length>
struct hiptune_by_value<hiptune_item[hiptune_length]> {
  struct hiptune_type {
    char hiptune_bytes[sizeof(hiptune_item) * hiptune_length];
  };
};
template <class hiptune_item>
struct hiptune_by_value<hiptune_item&> : hiptune_by_value<hiptune_item> {};

// Defines a template that gives a member's offset and type. The offset is -1 where the struct has
// no public member of that name.
#define HIPTUNE_FIND_MEMBER(finder, member)                                        \
  template <class hiptune_struct, class = void>                                    \
  struct finder : hiptune_by_value<int> {                                          \
    static constexpr long hiptune_offset = -1;                                     \
  };                                                                               \
  template <class hiptune_struct>                                                  \
  struct finder<hiptune_struct, decltype(void(((hiptune_struct*)0)->member))>      \
      : hiptune_by_value<decltype(((hiptune_struct*)0)->member)> {                 \
    static constexpr long hiptune_offset = HIPTUNE_OFFSET(hiptune_struct, member); \
  };
