#pragma once

// What the workloads' adapters share.

#include <algorithm>
#include <string>

#include <perch/perch.hpp>

#include "device/space.hpp"
#include "model/workload.hpp"
#include "workloads/placements.hpp"

namespace perch::app {

inline Choice choice_of(const Candidate& variant) { return Choice(variant.placement().name, variant.shape()); }

/// Copies host values to a new device View, and fences.
template <class T>
Kokkos::View<T*, Space::memory_space> uploaded(const char* label, const void* values, std::size_t count) {
  auto copy = engine::allocate<Kokkos::View<T*, Space::memory_space>>(Space(), label, count);
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(static_cast<const T*>(values), count));
  return copy;
}

/// A chunk for dry runs, which is never read. Its pointers are not null, since Kokkos 5 treats a null View as empty.
alignas(64) inline char nowhere;
inline const Chunk dry_chunk{{0, 1}, {&nowhere, &nowhere, &nowhere}, &nowhere};

// In the functions below, `call(where)` must pass `where` to one of the library's kernels.

template <class Call>
DryRun dry_run(const Call& call) {
  DryRun dry;
  call(dry);
  return dry;
}

template <class Call>
Launch placed(const Candidate& variant, Purpose purpose, const Call& call) {
  if (purpose == Purpose::twin) return [call, twin = placement::NoLookup{}] { call(twin); };
  return [call, choice = choice_of(variant)] { call(choice); };
}

template <class Call>
AccessPattern watched(const Call& call) {
  Watch watch;
  call(watch);
  if (!watch.overrun().empty())
    throw Failure(ExitCode::wrong_result, "a kernel of Perch's is wrong: " + watch.overrun());
  return watch.patterns().empty() ? AccessPattern() : watch.patterns().front();
}

/// Builds a VariantSupport from statements about each axis.
class SupportBuilder {
 public:
  explicit SupportBuilder(const Candidate& variant) : canonical_(variant) {}

  /// Declares the variant equivalent to the one with `value` on this axis.
  void same(const std::string& axis, const ParameterValue& value, const std::string& reason) {
    if (canonical_[axis] == value) return;
    canonical_ = canonical_.with(axis, value);
    if (reasons_.find(reason) == std::string::npos) reasons_ += (reasons_.empty() ? "" : "; ") + reason;
  }

  /// Declares the variant equivalent to the one with placement `global`.
  void same_placement(const std::string& reason) { same("placement", AllPlacements::info.front(), reason); }

  /// Marks the variant as unsupported, unless `reason` is empty. The first reason is kept.
  void skip(const std::string& reason) {
    if (skipped_.empty()) skipped_ = reason;
  }

  /// Applies a dry run's findings on the placement and the team shape.
  void take_placement(const DryRun& dry) {
    const std::vector<CheckedCandidate>& all = dry.candidates();
    const auto is_chosen = [this](const Candidate& each) { return each["placement"] == canonical_["placement"]; };
    reads_table_ = true;
    const Support support = all.at(std::find_if(all.begin(), all.end(), is_chosen) - all.begin()).support;
    if (!support) return skip(support.reason);
    if (!support.same_as.empty()) same("placement", PlacementInfo{support.same_as}, support.reason);

    has_shapes_ = std::count_if(all.begin(), all.end(), is_chosen) > 1;
    const auto fits = [&](const Candidate& each) { return is_chosen(each) && each["team"] == canonical_["team"]; };
    if (has_shapes_ && std::none_of(all.begin(), all.end(), fits)) skip("teams of that shape do not fit");
  }

  VariantSupport result() {
    if (!has_shapes_) same("team", {}, "this launch has no team shape to choose");
    if (!skipped_.empty()) return {Status::skipped, skipped_};
    return {reasons_.empty() ? Status::ok : Status::same_as, reasons_, canonical_, reads_table_};
  }

 private:
  Candidate canonical_;
  std::string reasons_;
  std::string skipped_;
  bool reads_table_ = false;
  bool has_shapes_ = false;
};

inline const std::string cpu_width_reason = "a CPU moves whole vectors at any width";

}  // namespace perch::app
