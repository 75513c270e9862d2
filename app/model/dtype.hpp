#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace perch::app {

enum class DType {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128
};

struct DTypeInfo {
  DType dtype;
  std::string_view name;  ///< As NumPy spells it.
  char kind;              ///< NumPy's kind: b, i, u, f or c.
  int bytes;
};

inline constexpr std::array<DTypeInfo, 14> dtypes{{{DType::boolean, "bool", 'b', 1},
                                                   {DType::int8, "int8", 'i', 1},
                                                   {DType::uint8, "uint8", 'u', 1},
                                                   {DType::int16, "int16", 'i', 2},
                                                   {DType::uint16, "uint16", 'u', 2},
                                                   {DType::int32, "int32", 'i', 4},
                                                   {DType::uint32, "uint32", 'u', 4},
                                                   {DType::int64, "int64", 'i', 8},
                                                   {DType::uint64, "uint64", 'u', 8},
                                                   {DType::float16, "float16", 'f', 2},
                                                   {DType::float32, "float32", 'f', 4},
                                                   {DType::float64, "float64", 'f', 8},
                                                   {DType::complex64, "complex64", 'c', 8},
                                                   {DType::complex128, "complex128", 'c', 16}}};

constexpr const DTypeInfo& info(DType dtype) { return dtypes[static_cast<std::size_t>(dtype)]; }
constexpr int size_of(DType dtype) { return info(dtype).bytes; }
constexpr bool is_integer(DType dtype) { return info(dtype).kind == 'i' || info(dtype).kind == 'u'; }

}  // namespace perch::app
