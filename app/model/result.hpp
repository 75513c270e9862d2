#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/case.hpp"

namespace perch::app {

/// One value of each axis, in the workload's order of axes: {{"placement", "scratch"}, {"width", "16"}}.
using Options = std::vector<std::pair<std::string, std::string>>;

/// The value of an axis; empty if there is no such axis.
inline std::string option(const Options& options, const std::string& axis) {
  for (const auto& [name, value] : options) {
    if (name == axis) return value;
  }
  return {};
}

inline Options with_option(Options options, const std::string& axis, const std::string& value) {
  for (auto& entry : options) {
    if (entry.first == axis) entry.second = value;
  }
  return options;
}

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

/// The median time of one pass, with its 95% confidence interval.
struct Timing {
  double median = 0;
  double low = 0;
  double high = 0;
  int samples = 0;
};

enum class Status { ok, same_as, skipped, failed };

struct VariantResult {
  std::string name;  ///< The placement, then the values of the other axes that vary in the case.
  Options options;
  Status status = Status::ok;
  std::string reason;
  std::string same_as;  ///< The name of the variant that was measured in its stead.
  double error = 0;     ///< Against the reference, in the workload's measure; may be NaN or infinite if failed.
  std::int64_t bytes = 0;
  double copy_fraction = 0;
  std::optional<Timing> seconds;  ///< Only if `ok` and timed.
  std::string stopped;            ///< Why sampling ended: "precision", "budget", "max_samples" or "dropped".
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
  std::string bottleneck;          ///< "memory", "table", "compute" or "launch"; empty if nothing was timed.
  std::string verdict;
  std::string cache;                   ///< "cold", "resident" (the data fits in the last-level cache) or "streaming".
  std::optional<Timing> twin_seconds;  ///< The no-lookup twin of the best variant.
  std::string output;                  ///< The file that was written.
  std::vector<VariantResult> variants;
};

struct Results {
  Machine machine;
  std::vector<CaseResult> cases;
  bool interrupted = false;
};

}  // namespace perch::app
