#pragma once

#include <memory>

#include <perch/fmm/detail/solver/accuracy.hpp>
#include <perch/fmm/detail/solver/user_arrays.hpp>

namespace perch::fmm::detail {

/// A solver of either precision.
template <class Space>
class AnySolver {
 public:
  AnySolver(const SolverOptions& options, bool in_double)
      : search_(options.tolerance, in_double), options_(options), in_double_(in_double) {}
  AnySolver(const AnySolver&) = delete;
  AnySolver& operator=(const AnySolver&) = delete;
  virtual ~AnySolver() = default;

  virtual void set_up(const Space& space, const Positions& sources, const TargetPoints& targets,
                      const PeriodicBox& box) = 0;

  /// Returns null, or a solver in double that must take this one's place and repeat the call.
  virtual std::unique_ptr<AnySolver> evaluate(const Space& space, const Strengths& strengths, FieldOutput output,
                                              bool checked) = 0;

  std::int64_t sources() const { return source_count_; }
  std::int64_t targets() const { return target_count_; }
  const PeriodicBox& box() const { return options_.box; }
  const OrderSearch& search() const { return search_; }
  int order() const { return sums_directly_ ? 0 : search_.order(); }
  bool in_double() const { return in_double_; }

 protected:
  OrderSearch search_;
  SolverOptions options_;
  std::int64_t source_count_ = 0;
  std::int64_t target_count_ = 0;
  bool sums_directly_ = false;

 private:
  bool in_double_;
};

}  // namespace perch::fmm::detail
