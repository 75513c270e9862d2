#pragma once

#include <type_traits>
#include <typeinfo>
#include <vector>

#include <perch/launch/parallel.hpp>

namespace perch {

/// Pass a DryRun instead of a placement. The launch then runs nothing, reads no View, and records its candidates here.
/// This also works for the shipped kernels, which perch::support cannot reach.
class DryRun {
 public:
  /// The candidates of a tuner or a study, including placements that are skipped or the same as another.
  const std::vector<CheckedCandidate>& candidates() const { return candidates_; }

  /// Whether two launches have the same kernel type, as two calls of a shipped kernel with different options may.
  bool same_kernel(const DryRun& other) const { return *kernel_ == *other.kernel_; }

 private:
  friend detail::Launcher<DryRun>;

  std::vector<CheckedCandidate> candidates_;
  const std::type_info* kernel_ = &typeid(void);
};

namespace detail {

template <>
struct Launcher<DryRun> : std::true_type {
  template <class Launch>
  static void run(const Launch& launch, DryRun& dry) {
    dry.candidates_ = list_candidates(launch, Launch::template kernels<false>());
    dry.kernel_ = &typeid(typename Launch::Dispatch::Kernel);
  }
};

template <class Where>
inline constexpr bool is_dry_run = std::is_same_v<std::decay_t<Where>, DryRun>;

}  // namespace detail
}  // namespace perch
