#pragma once

// What a study or a deck found. docs/commands.md describes the files that hold it.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <perch/core/access_pattern.hpp>
#include <perch/core/candidate.hpp>
#include <perch/engine/search.hpp>

namespace perch::engine {

using Scalar = std::variant<std::int64_t, double, std::string>;
using Parameters = std::vector<std::pair<std::string, Scalar>>;

struct Machine {
  std::string backend;  ///< Kokkos's name: "Cuda", "OpenMP".
  std::string device;
  int threads = 0;  ///< CPU threads; 0 on a GPU.
  std::string kokkos;
  std::string perch;  ///< Perch's version.
  std::string build;  ///< Compiler and instruction set.
  int ranks = 1;
  std::int64_t cache_bytes = 0;  ///< The size of the last-level cache.
  double copy_gbs = 0;           ///< The measured ceilings start here; each is 0 if it was not measured.
  double float_gflops = 0;
  double double_gflops = 0;
  double launch_seconds = 0;  ///< The time per launch of an empty kernel, launched back to back.
};

enum class Status { ok, same_as, skipped, failed };
enum class Bottleneck { none, memory, table, compute, launch };

/// Whether the data is larger than the last-level cache, fits in it, or is flushed from it before each sample.
enum class CacheState { none, streaming, resident, cold };

/// The name of the variant that is a user's original kernel.
inline constexpr const char* baseline_name = "baseline";

struct VariantResult {
  std::string name;  ///< The placement, then the values of the other axes that vary in the case.
  Candidate options;
  Status status = Status::ok;
  std::string reason = {};
  std::string same_as = {};  ///< The name of the equivalent variant that was measured instead.
  double error = 0;          ///< The workload's error against the reference; may be NaN or infinite.
  std::int64_t bytes = 0;
  double copy_fraction = 0;
  std::optional<Timing> seconds = {};  ///< Only if `ok` and timed.
  Stop stopped = Stop::none;
  int registers = 0;  ///< Per thread. Registers, local bytes and occupancy are known only for a study on CUDA.
  std::int64_t local_bytes = 0;
  double occupancy = 0;
  double pass_share = 1;  ///< The fraction of a pass that was checked and timed. `seconds` is scaled to a whole pass.
  double setup_seconds = 0;  ///< The one-off time to build a plan or a tree; 0 if it is negligible.
};

struct CaseResult {
  std::string name;
  std::string group;
  std::string workload;
  Parameters parameters;           ///< The workload's, then the swept ones.
  std::vector<std::string> swept;  ///< Which parameters the sweep varied.
  std::int64_t items = 0;          ///< The divisor for the time per item.
  std::string item_name;           ///< The name of an item: "expansion", "lookup", "launch".
  std::string best;                ///< The recommended variant: the simplest of those tied for fastest.
  std::vector<std::string> ties;   ///< The other variants that tie with the fastest.
  Bottleneck bottleneck = Bottleneck::none;
  std::string verdict;
  CacheState cache = CacheState::none;
  std::optional<Timing> twin_seconds;  ///< The time of the best variant's no-lookup twin, if that is a lower bound.
  std::string output;                  ///< The file that was written.
  std::vector<VariantResult> variants;
  std::vector<AccessPattern> access;
  std::optional<double> energy;      ///< Of a `potential` case whose targets are its sources.
  std::vector<std::string> notes;    ///< What was not checked or measured, and why.
  bool limited_by_rounding = false;  ///< See Mismatch. A stored result has only the note that says so.
  double busy = 0;                   ///< See Queue::busy_share.

  /// The first variant for which `wanted` holds, or null.
  template <class Predicate>
  const VariantResult* find(const Predicate& wanted) const {
    const auto found = std::find_if(variants.begin(), variants.end(), wanted);
    return found == variants.end() ? nullptr : &*found;
  }
  const VariantResult* named(const std::string& wanted) const {
    return find([&](const VariantResult& variant) { return variant.name == wanted; });
  }
  const VariantResult* first_failed() const {
    return find([](const VariantResult& variant) { return variant.status == Status::failed; });
  }
};

struct Results {
  Machine machine;
  std::vector<CaseResult> cases;
  bool interrupted = false;
};

}  // namespace perch::engine
