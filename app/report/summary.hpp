#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/result.hpp"

// What every kind of report says about a result, so that they all say it alike.
namespace perch::app {

/// In the order of Status.
inline constexpr std::array<std::string_view, 4> status_names{"ok", "same_as", "skipped", "failed"};

inline std::string status_name(Status status) { return std::string(status_names[static_cast<std::size_t>(status)]); }

/// The time of a verified variant; null if it has none that can be divided by.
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

/// "-0.3% +0.4%".
std::string interval_text(const Timing& seconds);
std::string error_text(double error);

/// "NVIDIA H100 (Cuda)", with threads and ranks where they apply.
std::string machine_name(const Machine& machine);

/// Kokkos's and Perch's versions and the build.
std::string versions_text(const Machine& machine);

/// The ceilings that were measured, as name and value.
std::vector<std::pair<std::string, std::string>> ceilings(const Machine& machine);

/// Gathers the names of variants of which the same is to be said.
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
  template <class Value>
  using Grouped = std::vector<std::pair<std::string, Value>>;
  Grouped<Grouped<std::vector<std::string>>> names_;  ///< By heading, then by reason.
};

/// The lines below a case's table: variants that have no row, why sampling stopped, the cache, the output.
std::vector<std::string> case_notes(const CaseResult& result);

}  // namespace perch::app
