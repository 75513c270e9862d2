#pragma once

// What the workloads' adapters share.

#include <string>

#include <perch/perch.hpp>

#include "device/kokkos_queue.hpp"
#include "model/workload.hpp"

namespace perch::app {

inline constexpr bool on_cpu = detail::is_host<Space>;

inline Choice choice_of(const Options& variant) { return Choice(option(variant, "placement")); }

/// Works out a variant's Support from what is said of its axes, one by one.
class SupportBuilder {
 public:
  explicit SupportBuilder(const Options& variant) : canonical_(variant) {}

  /// The axis makes no difference from `value`, for this reason.
  void same(const std::string& axis, const std::string& value, const std::string& reason) {
    if (option(canonical_, axis) == value) return;
    canonical_ = with_option(canonical_, axis, value);
    if (reasons_.find(reason) == std::string::npos) reasons_ += (reasons_.empty() ? "" : "; ") + reason;
  }

  /// An empty reason is none.
  void skip(const std::string& reason) {
    if (skipped_.empty()) skipped_ = reason;
  }

  /// What the library says of the placement.
  void placement(const perch::Support& support) {
    if (!support) skip(support.reason);
    if (support.status == perch::Support::Status::same_as)
      same("placement", std::string(support.same_as), support.reason);
  }

  Support result() const {
    if (!skipped_.empty()) return {Support::Kind::skipped, skipped_};
    if (reasons_.empty()) return {};
    return {Support::Kind::same_as, reasons_, canonical_};
  }

 private:
  Options canonical_;
  std::string reasons_;
  std::string skipped_;
};

/// For the library's `with_..._kernel` functions: asks whether the kernel can use the variant's placement.
template <class TableType>
auto ask_support(const TableType& table, const Options& variant) {
  return [&table, choice = choice_of(variant)](const auto& policy, const auto& kernel) {
    return perch::support(policy, table, choice, kernel);
  };
}

/// A Launch that calls `run(where)` with the variant's placement, or with the no-lookup twin.
template <class Run>
Launch placed(const Options& variant, Purpose purpose, const Run& run) {
  if (purpose == Purpose::twin) return [run] { run(placement::NoLookup{}); };
  return [run, choice = choice_of(variant)] { run(choice); };
}

inline const std::string cpu_width_reason = "a CPU moves whole vectors at any width";

}  // namespace perch::app
