// Tells what a kernel's parameters are, so that a launch that does not fit fails to compile.
// It comes before the parameters' macros, and is used after the source.
namespace hiptune_signature {

// A number's code is 'i' or 'f', and any other type's 'o'.
template <class T>
constexpr char kCode = 'o';
#define HIPTUNE_CODE(T, code) \
  template <>                 \
  constexpr char kCode<T> = code;
HIPTUNE_CODE(int, 'i')
HIPTUNE_CODE(unsigned, 'i')
HIPTUNE_CODE(long, 'i')
HIPTUNE_CODE(unsigned long, 'i')
HIPTUNE_CODE(long long, 'i')
HIPTUNE_CODE(unsigned long long, 'i')
HIPTUNE_CODE(float, 'f')
HIPTUNE_CODE(double, 'f')
#undef HIPTUNE_CODE

struct Parameter {
  bool pointer;
  // Of a pointer's target, which has bytes only where it is a number.
  char code;
  unsigned long bytes;
};

template <class T>
constexpr Parameter kParameter = {false, kCode<T>, sizeof(T)};
template <class T, bool kIsNumber = kCode<T> != 'o'>
constexpr Parameter kPointer = {true, 'o', 0};
template <class T>
constexpr Parameter kPointer<T, true> = {true, kCode<T>, sizeof(T)};
template <class T>
constexpr Parameter kParameter<T*> = kPointer<T>;
template <class T>
constexpr Parameter kParameter<const T*> = kPointer<T>;

template <class Kernel>
struct Signature;

template <class... Types>
struct Signature<void (*)(Types...)> {
  static constexpr int hiptune_count = sizeof...(Types);

  // A scalar fits a number of its own kind, or any struct of its size. A buffer fits a pointer to
  // its own numbers or to no numbers, and with the code 'o' any pointer.
  static __device__ constexpr bool hiptune_fits(int count, int place, bool buffer, char code,
                                                unsigned long bytes) {
    if (count != hiptune_count) return true;
    const Parameter all[] = {kParameter<Types>..., {}};
    const Parameter own = all[place];
    if (!buffer) return !own.pointer && own.bytes == bytes && (own.code == 'o' || own.code == code);
    if (!own.pointer) return own.code == 'o' && own.bytes == sizeof(void*);
    return own.code == 'o' || code == 'o' || (own.code == code && own.bytes == bytes);
  }
};

}  // namespace hiptune_signature

template <class Kernel>
using hiptune_signature_of = hiptune_signature::Signature<Kernel>;
