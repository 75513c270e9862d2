#pragma once

// The numbers inside a value, so that a struct can be compared member by member.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch::detail {

struct Field {
  enum Kind { signed_integer, unsigned_integer, real };
  Kind kind = unsigned_integer;
  int bytes = 1;
  int offset = 0;
};

template <class T>
inline constexpr bool is_number = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&sizeof(T) <= 8;

/// Converts only to numbers, and records each type that it converts to. When a list of probes initialises an aggregate,
/// brace elision gives one to each number in its nested structs and arrays, in order.
struct FieldProbe {
  std::vector<Field>* fields;

  template <class T, std::enable_if_t<is_number<T>, int> = 0>
  operator T() const {
    const int end = fields->empty() ? 0 : fields->back().offset + fields->back().bytes;
    const Field::Kind integer = std::is_signed_v<T> ? Field::signed_integer : Field::unsigned_integer;
    constexpr int bytes = sizeof(T);
    fields->push_back({std::is_floating_point_v<T> ? Field::real : integer, bytes, (end + bytes - 1) / bytes * bytes});
    return T{};
  }
};

#ifndef __NVCC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
template <class T, std::size_t... I>
auto probe(const FieldProbe& each, std::index_sequence<I...> /*count*/) -> decltype(T{(void(I), each)...}) {
  return T{(void(I), each)...};
}

template <class T, std::size_t Count, class = void>
inline constexpr bool takes_probes = false;
template <class T, std::size_t Count>
inline constexpr bool takes_probes<T, Count, std::void_t<decltype(probe<T>({}, std::make_index_sequence<Count>()))>> =
    true;
#ifndef __NVCC__
#pragma GCC diagnostic pop
#endif

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;

/// The numbers in a T: a number, a complex one, or an aggregate of up to 64. Empty for any other type.
template <class T, std::size_t Count = 0>
std::vector<Field> fields_of() {
  std::vector<Field> fields;
  const FieldProbe each{&fields};
  if constexpr (is_number<T>) {
    each.operator T();
  } else if constexpr (is_complex<T>) {
    return fields_of<Kokkos::Array<typename T::value_type, 2>>();
  } else if constexpr (std::is_aggregate_v<T>) {
    if constexpr (Count < 64 && takes_probes<T, Count + 1>) {
      return fields_of<T, Count + 1>();
    } else if constexpr (Count > 0) {
      probe<T>(each, std::make_index_sequence<Count>());
    }
  }
  // The offsets assume natural alignment and no other padding. If that is wrong, the total differs from sizeof(T).
  const std::size_t end = fields.empty() ? 0 : fields.back().offset + fields.back().bytes;
  return (end + alignof(T) - 1) / alignof(T) * alignof(T) == sizeof(T) ? fields : std::vector<Field>();
}

}  // namespace perch::detail
