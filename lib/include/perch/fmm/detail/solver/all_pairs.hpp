#pragma once

// The field of few points, as the check's direct sums at every target. Its only error is rounding.

#include <perch/fmm/detail/solver/error_norms.hpp>

namespace perch::fmm::detail {

struct StoreSums {
  const double* sums;
  FieldOutput output;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const { output.store(row, sums + row * direct_sum_kinds); }
};

inline namespace PERCH_ISA {

template <class Space, class T>
class AllPairs {
 public:
  /// With a `search`, it repeats the sums in double if those in T may miss the tolerance, and fences. Without one it
  /// keeps the last precision.
  void evaluate(const Space& space, const DirectJob<T>& job, const FieldOutput& output, OrderSearch* search) {
    if (search == nullptr) {
      in_double_ ? sum<double>(space, job, output) : sum<T>(space, job, output);
      return;
    }
    FieldErrors errors = sum<T>(space, job, output).errors(space);
    in_double_ = sizeof(T) == 4 && !search->meets_tolerance(errors);
    if (in_double_) errors = sum<double>(space, job, output).errors(space);
    search->settle(errors);
  }

 private:
  template <class Real>
  CompareSample sum(const Space& space, const DirectJob<T>& job, const FieldOutput& output) {
    const double* sums = sum_directly<Real>(space, job, sums_);
    run_step<void>("perch::fmm::Solver::field", space, job.sample.count, StoreSums{sums, output});
    return CompareSample::of<T, Real>(output, job.sample, sums);
  }

  bool in_double_ = false;
  GrowingArray<Space, double> sums_{"sums"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
