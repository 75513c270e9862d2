#pragma once

#include <string>
#include <utility>
#include <vector>

#include <perch/engine/result.hpp>

// Figures and phrases that the text, CSV and HTML reports share.
namespace perch::engine {

/// The names of an enumeration's values in result files, in the order of the values.
inline std::vector<std::string> names_of(Status /*any*/) { return {"ok", "same_as", "skipped", "failed"}; }
inline std::vector<std::string> names_of(Stop /*any*/) {
  return {"", "precision", "budget", "max_samples", "dropped", "rejected"};
}
inline std::vector<std::string> names_of(Bottleneck /*any*/) { return {"", "memory", "table", "compute", "launch"}; }
inline std::vector<std::string> names_of(CacheState /*any*/) { return {"", "streaming", "resident", "cold"}; }

template <class Enum>
std::string name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

/// The timing of a verified variant; null unless its median is finite and positive.
const Timing* timing_of(const VariantResult& variant);

struct Ranked {
  const VariantResult* variant = nullptr;
  Timing seconds;
};

/// The timed variants, fastest first.
std::vector<Ranked> ranked(const CaseResult& result);

enum class Standing { best, tied, other };
Standing standing(const CaseResult& result, const VariantResult& variant);

/// What `per_item` divides by: "lookup", or "pass" if the result counts no items.
std::string item_label(const CaseResult& result);
double per_item(const CaseResult& result, double seconds);

double gigabytes_per_second(const VariantResult& variant, const Timing& seconds);

/// "16 lookups".
std::string lookups_text(const AccessPattern& pattern);

/// "warp reads 30 different entries at once", with `of_table` after the entries.
std::string warp_text(const AccessPattern& pattern, const std::string& of_table = {});

/// The warning about a busy machine; empty unless other programs competed for the cores.
std::string busy_text(const CaseResult& result);

/// "-0.3% +0.4%", or "-" for a single sample.
std::string interval_text(const Timing& seconds);
std::string error_text(double error);

/// "NVIDIA H100 (Cuda)", with threads and ranks where they apply.
std::string machine_name(const Machine& machine);

/// Kokkos's and Perch's versions and the build.
std::string versions_text(const Machine& machine);

/// The ceilings that were measured, as name and value.
std::vector<std::pair<std::string, std::string>> ceilings(const Machine& machine);

/// A map that keeps its keys in the order in which they were added.
template <class Value>
using Grouped = std::vector<std::pair<std::string, Value>>;

/// The value under `name`, which is added if it is new.
template <class Value>
Value& group_named(Grouped<Value>& groups, const std::string& name) {
  for (auto& group : groups) {
    if (group.first == name) return group.second;
  }
  return groups.emplace_back(name, Value{}).second;
}

/// Groups variant names by heading and reason, so that each remark is printed once.
class Remarks {
 public:
  void add(const std::string& heading, const std::string& name, const std::string& reason = {});

  /// Adds a variant that is `same_as`, `skipped` or `failed`; ignores any other.
  template <class Variant>
  void add_unmeasured(const Variant& variant) {
    if (variant.status == Status::ok) return;
    const std::string other = variant.same_as.empty() ? "another" : variant.same_as;
    const std::string same = "Same as " + other;
    add(variant.status == Status::failed    ? "FAILED"
        : variant.status == Status::skipped ? "Skipped"
                                            : same,
        variant.name, variant.reason);
  }

  /// A line per heading: "Skipped: a, b (reason); c (reason)".
  std::vector<std::string> lines() const;

 private:
  Grouped<Grouped<std::vector<std::string>>> names_;  ///< By heading, then by reason.
};

/// The lines below a case's table: variants that have no row, access patterns, why sampling stopped, and so on.
std::vector<std::string> case_notes(const CaseResult& result);

}  // namespace perch::engine
