#pragma once

#include <algorithm>

#include "arrays/elements.hpp"
#include "model/array.hpp"

namespace perch::app {

/// Calls `visit(value, position)` for each of these elements, reading them in small blocks. T is their type.
template <class T, class Visitor>
void for_each_element(const Array& array, Span elements, const Visitor& visit) {
  std::vector<T> block;
  for (std::int64_t at = elements.first; at < elements.end();) {
    block.resize(std::min<std::int64_t>(1 << 14, elements.end() - at));
    array.read({at, static_cast<std::int64_t>(block.size())}, block.data());
    for (const T value : block) visit(value, at++);
  }
}

template <class T, class Visitor>
void for_each_element(const Array& array, const Visitor& visit) {
  for_each_element<T>(array, {0, array.size()}, visit);
}

/// As for_each_element, for an array of any type but a complex one. The values arrive as doubles.
template <class Visitor>
void for_each_real(const Array& array, Span elements, const Visitor& visit) {
  const auto as_double = [&](auto value, std::int64_t at) { visit(static_cast<double>(value), at); };
  visit_part_type(array.dtype(), [&](auto zero) { for_each_element<decltype(zero)>(array, elements, as_double); });
}

}  // namespace perch::app
