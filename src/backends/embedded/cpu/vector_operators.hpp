// HIP's vector types have arithmetic, element by element, and CUDA's have none. These operators are
// templates, so that those which a source defines for itself win.
#pragma once

namespace hiptune_cpu {

template <class Vector>
struct VectorTraits;

#define HIPTUNE_VECTOR_TRAITS(Vector)    \
  template <>                            \
  struct VectorTraits<Vector> {          \
    using Type = Vector;                 \
    using Element = decltype(Vector::x); \
  };
#define HIPTUNE_VECTORS_TRAITS(name) \
  HIPTUNE_VECTOR_TRAITS(name##1)     \
  HIPTUNE_VECTOR_TRAITS(name##2) HIPTUNE_VECTOR_TRAITS(name##3) HIPTUNE_VECTOR_TRAITS(name##4)
HIPTUNE_VECTORS_TRAITS(char)
HIPTUNE_VECTORS_TRAITS(uchar)
HIPTUNE_VECTORS_TRAITS(short)
HIPTUNE_VECTORS_TRAITS(ushort)
HIPTUNE_VECTORS_TRAITS(int)
HIPTUNE_VECTORS_TRAITS(uint)
HIPTUNE_VECTORS_TRAITS(long)
HIPTUNE_VECTORS_TRAITS(ulong)
HIPTUNE_VECTORS_TRAITS(longlong)
HIPTUNE_VECTORS_TRAITS(ulonglong)
HIPTUNE_VECTORS_TRAITS(float)
HIPTUNE_VECTORS_TRAITS(double)
#undef HIPTUNE_VECTORS_TRAITS
#undef HIPTUNE_VECTOR_TRAITS

template <class Vector>
using IfVector = typename VectorTraits<Vector>::Type;
template <class Vector>
using ElementOf = typename VectorTraits<Vector>::Element;
template <class Vector>
constexpr int kLengthOf = sizeof(Vector) / sizeof(ElementOf<Vector>);

template <class Vector>
ElementOf<Vector>* elements_of(Vector& vector) {
  return reinterpret_cast<ElementOf<Vector>*>(&vector);
}

template <class Vector>
Vector filled_with(ElementOf<Vector> value) {
  Vector vector;
  for (int i = 0; i < kLengthOf<Vector>; ++i) elements_of(vector)[i] = value;
  return vector;
}

}  // namespace hiptune_cpu

#define HIPTUNE_VECTOR_OPERATOR(op)                                         \
  template <class Vector>                                                   \
  hiptune_cpu::IfVector<Vector> operator op(Vector a, Vector b) {           \
    for (int i = 0; i < hiptune_cpu::kLengthOf<Vector>; ++i)                \
      hiptune_cpu::elements_of(a)[i] op## = hiptune_cpu::elements_of(b)[i]; \
    return a;                                                               \
  }                                                                         \
  template <class Vector>                                                   \
  Vector operator op(Vector a, hiptune_cpu::ElementOf<Vector> b) {          \
    return a op hiptune_cpu::filled_with<Vector>(b);                        \
  }                                                                         \
  template <class Vector>                                                   \
  Vector operator op(hiptune_cpu::ElementOf<Vector> a, Vector b) {          \
    return hiptune_cpu::filled_with<Vector>(a) op b;                        \
  }                                                                         \
  template <class Vector, class Operand>                                    \
  hiptune_cpu::IfVector<Vector>& operator op##=(Vector& a, Operand b) {     \
    return a = a op b;                                                      \
  }
HIPTUNE_VECTOR_OPERATOR(+)
HIPTUNE_VECTOR_OPERATOR(-)
HIPTUNE_VECTOR_OPERATOR(*)
HIPTUNE_VECTOR_OPERATOR(/)
HIPTUNE_VECTOR_OPERATOR(%)
HIPTUNE_VECTOR_OPERATOR(&)
HIPTUNE_VECTOR_OPERATOR(|)
HIPTUNE_VECTOR_OPERATOR(^)
HIPTUNE_VECTOR_OPERATOR(<<)
HIPTUNE_VECTOR_OPERATOR(>>)
#undef HIPTUNE_VECTOR_OPERATOR

template <class Vector>
hiptune_cpu::IfVector<Vector> operator-(Vector a) {
  return a * -1;
}
template <class Vector, class = hiptune_cpu::IfVector<Vector>>
bool operator==(Vector a, Vector b) {
  for (int i = 0; i < hiptune_cpu::kLengthOf<Vector>; ++i) {
    if (hiptune_cpu::elements_of(a)[i] != hiptune_cpu::elements_of(b)[i]) return false;
  }
  return true;
}
template <class Vector, class = hiptune_cpu::IfVector<Vector>>
bool operator!=(Vector a, Vector b) {
  return !(a == b);
}
