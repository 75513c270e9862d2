#include "workloads/accumulate/reference.hpp"

#include <fmt/format.h>

#include <cmath>

#include "workloads/operand.hpp"

namespace perch::app {
namespace {

template <class Real>
Mismatch compare_sums_as(const SumOperands& operands, Span elements) {
  for (std::int64_t element = elements.first; element < elements.end(); ++element) {
    const std::int64_t i = element - operands.origin;
    const Real value = static_cast<const Real*>(operands.array)[i];
    const Real addend = static_cast<const Real*>(operands.addend)[i % operands.addend_size];
    const Real found = static_cast<const Real*>(operands.output)[i];
    const Real expected = value + addend;
    if (std::isnan(expected) ? std::isnan(found) : found == expected && std::signbit(found) == std::signbit(expected)) {
      continue;
    }
    return {1, false,
            fmt::format("{} + {} at {} gave {}, not {}", value, addend, position_in(operands.shape, element), found,
                        expected)};
  }
  return {};
}

}  // namespace

Mismatch compare_sums(const SumOperands& operands, Span elements) {
  return operands.dtype == DType::float64 ? compare_sums_as<double>(operands, elements)
                                          : compare_sums_as<float>(operands, elements);
}

}  // namespace perch::app
