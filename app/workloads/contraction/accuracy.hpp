#pragma once

#include <optional>

#include "model/workload.hpp"
#include "workloads/contraction/reference.hpp"

namespace perch::app {

/// One translation's inputs, with tests for the limits of its precision.
struct Translation {
  fmm::Operator op = fmm::Operator::m2m;
  bool in_double = true;
  greengard::Expansion in;
  greengard::Vector shift{};  ///< In length units.

  /// Whether the result, or a factor on the way to it, is so large that a correct kernel may overflow.
  bool may_overflow() const;

  /// Whether `found` is wrong, and some degree of the result, or a power of the shift, is too small for its type.
  bool underflows_in(const greengard::Expansion& found) const;

  /// The slot that departs most from C(n, -m) = conj C(n, m), if the departures would show in the result.
  std::optional<int> asymmetric_slot() const;
};

/// A degree whose entries are all above this has not underflowed.
double underflow_threshold(bool in_double);

/// Whether a translation of this order needs a power of the shift's length below underflow_threshold.
bool has_tiny_power(fmm::Operator op, int order, const greengard::Vector& shift, bool in_double);

/// Compares `found` with the sum of translations of one operator. The error is the maximum over the degrees of |found -
/// reference| / greengard::magnitudes.
Mismatch compare_sum(const std::vector<Translation>& terms, const greengard::Expansion& found);

}  // namespace perch::app
