// The one table of element types. The host and the measuring kernels both expand it.
#pragma once

// The columns are the name, the type that holds one component on the device, the bytes of a
// component, the components per element, the kind, the bits of the exponent and the fraction,
// DLPack's code, and the type's names in kernels, with the usual ones first.
// A `finite_float` has no infinity, and uses all but the last value of its top exponent.
// An `fnuz_float` has none either, its bias is greater by one, and its only NaN replaces -0.
#define HIPTUNE_ELEMENT_TYPES(ROW)                                                               \
  ROW(int8, signed char, 1, 1, signed_integer, 0, 0, 0, "signed char,char,int8_t")               \
  ROW(uint8, unsigned char, 1, 1, unsigned_integer, 0, 0, 1, "unsigned char,uint8_t,bool")       \
  ROW(int16, short, 2, 1, signed_integer, 0, 0, 0, "short,int16_t")                              \
  ROW(uint16, unsigned short, 2, 1, unsigned_integer, 0, 0, 1, "unsigned short,ushort,uint16_t") \
  ROW(int32, int, 4, 1, signed_integer, 0, 0, 0, "int,int32_t")                                  \
  ROW(uint32, unsigned, 4, 1, unsigned_integer, 0, 0, 1, "unsigned,unsigned int,uint,uint32_t")  \
  ROW(int64, long long, 8, 1, signed_integer, 0, 0, 0, "long,long long,int64_t")                 \
  ROW(uint64, unsigned long long, 8, 1, unsigned_integer, 0, 0, 1,                               \
      "unsigned long,unsigned long long,size_t,uint64_t")                                        \
  ROW(float8_e4m3, ByteE4M3, 1, 1, finite_float, 4, 3, 10,                                       \
      "__nv_fp8_e4m3,__hip_fp8_e4m3,Float8_e4m3fn")                                              \
  ROW(float8_e5m2, ByteE5M2, 1, 1, ieee_float, 5, 2, 12,                                         \
      "__nv_fp8_e5m2,__hip_fp8_e5m2,Float8_e5m2")                                                \
  ROW(float8_e4m3fnuz, ByteE4M3Fnuz, 1, 1, fnuz_float, 4, 3, 11,                                 \
      "__hip_fp8_e4m3_fnuz,Float8_e4m3fnuz")                                                     \
  ROW(float8_e5m2fnuz, ByteE5M2Fnuz, 1, 1, fnuz_float, 5, 2, 13,                                 \
      "__hip_fp8_e5m2_fnuz,Float8_e5m2fnuz")                                                     \
  ROW(float16, Half, 2, 1, ieee_float, 5, 10, 2, "__half,half,_Float16,Half")                    \
  ROW(bfloat16, BFloat16, 2, 1, ieee_float, 8, 7, 4,                                             \
      "__nv_bfloat16,__hip_bfloat16,nv_bfloat16,hip_bfloat16,BFloat16")                          \
  ROW(float32, float, 4, 1, ieee_float, 8, 23, 2, "float")                                       \
  ROW(float64, double, 8, 1, ieee_float, 11, 52, 2, "double")                                    \
  ROW(complex64, float, 4, 2, ieee_float, 8, 23, 5, "float2")                                    \
  ROW(complex128, double, 8, 2, ieee_float, 11, 52, 5, "double2")
