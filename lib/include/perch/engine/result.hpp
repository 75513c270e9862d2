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
  std::int64_t cache_bytes = 0;  ///< The last-level cache.
  double copy_gbs = 0;           ///< This and the rest are measured; 0 if they were not.
  double float_gflops = 0;
  double double_gflops = 0;
  double launch_seconds = 0;  ///< An empty kernel, launched back to back.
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
  std::string same_as = {};  ///< The name of the variant that was measured in its stead.
  double error = 0;          ///< Against the reference, in the workload's measure; may be NaN or infinite if failed.
  std::int64_t bytes = 0;
  double copy_fraction = 0;
  std::optional<Timing> seconds = {};  ///< Only if `ok` and timed.
  Stop stopped = Stop::none;
  int registers = 0;  ///< Per thread. This and the next two are known only for a study on a CUDA GPU.
  std::int64_t local_bytes = 0;
  double occupancy = 0;
  double pass_share = 1;     ///< How much of a pass was checked and timed. `seconds` are scaled up to a whole one.
  double setup_seconds = 0;  ///< Spent once, before the passes, on a plan or a tree. 0 if it is too short to count.
};

struct CaseResult {
  std::string name;
  std::string group;
  std::string workload;
  Parameters parameters;           ///< The workload's, then the swept ones.
  std::vector<std::string> swept;  ///< Which parameters the sweep varied.
  std::int64_t items = 0;          ///< What a time is divided by for people,
  std::string item_name;           ///< and its name: "expansion", "lookup", "launch".
  std::string best;                ///< The recommended variant: the simplest of those tied for fastest.
  std::vector<std::string> ties;   ///< The others that could not be told apart from the fastest.
  Bottleneck bottleneck = Bottleneck::none;
  std::string verdict;
  CacheState cache = CacheState::none;
  std::optional<Timing> twin_seconds;  ///< The no-lookup twin of the best variant, where it is a bound.
  std::string output;                  ///< The file that was written.
  std::vector<VariantResult> variants;
  std::vector<AccessPattern> access;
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
