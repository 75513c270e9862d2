#include "inspect/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

namespace perch::engine {
namespace {

constexpr double low_occupancy = 0.25;

/// "a, b and c".
std::string listed(const std::vector<std::string>& names) {
  std::string text = names.front();
  for (std::size_t i = 1; i < names.size(); ++i) text.append(i + 1 == names.size() ? " and " : ", ").append(names[i]);
  return text;
}

std::int64_t least_local_bytes(const CaseInspection& inspection) {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const auto& variant : inspection.variants) {
    for (const auto& kernel : variant.kernels) least = std::min(least, kernel.info.local_bytes);
  }
  return least;
}

int widest_global_access(const AccessCounts& counts) {
  int widest = 0;
  for (const auto& entry : counts) {
    if (entry.kind == Access::global_load || entry.kind == Access::read_only_load ||
        entry.kind == Access::global_store) {
      widest = std::max(widest, entry.bits);
    }
  }
  return widest;
}

std::vector<std::string> observations(const KernelInspection& kernel, bool table_is_local) {
  std::vector<std::string> list;
  const AccessCounts& counts = kernel.code.accesses;
  if (kernel.info.local_bytes > 0) {
    list.push_back(fmt::format("{} local memory ({} bytes a thread), which is device memory behind the caches",
                               table_is_local ? "the table was copied to" : "spilled registers or an array live in",
                               kernel.info.local_bytes));
  }
  if (indexed_count_of(counts, Access::constant_load) + indexed_count_of(counts, Access::argument_load) > 0) {
    list.emplace_back("constant memory is read at a computed index, so the different indices in a warp are serialised");
  }
  const int widest = widest_global_access(counts);
  if (widest > 0 && widest <= 32 && count_of(counts, Access::texture) == 0) {
    list.push_back(fmt::format("accesses to global memory are narrow, {} bits at most; 128 would move more", widest));
  }
  if (count_of(counts, Access::generic_load) > 0) {
    list.emplace_back("some loads are generic (LD): the compiler could not tell which memory they read");
  }
  if (kernel.info.occupancy > 0 && kernel.info.occupancy < low_occupancy) {
    list.push_back(fmt::format("occupancy is under {}%, which leaves few warps to hide latency", 100 * low_occupancy));
  }
  return list;
}

/// What identifies a variant's code: fingerprints, or for kernels that could not be read, their symbols. Empty if a
/// kernel has neither.
std::string code_identity(const VariantInspection& variant) {
  std::vector<std::string> identity;
  identity.reserve(variant.kernels.size());
  for (const auto& [kernel, code] : variant.kernels) {
    if (code.instructions == 0 && kernel.symbol.empty()) return {};
    identity.push_back(code.instructions > 0 ? std::to_string(code.fingerprint) : kernel.symbol);
  }
  return joined(identity);
}

}  // namespace

std::vector<std::string> findings_of(const CaseInspection& inspection) {
  const std::int64_t common_local_bytes = least_local_bytes(inspection);
  Grouped<std::vector<std::string>> by_observation;
  Grouped<std::vector<std::string>> by_code;
  for (const auto& variant : inspection.variants) {
    if (const auto identity = code_identity(variant); !identity.empty())
      group_named(by_code, identity).push_back(variant.name);
    for (const auto& kernel : variant.kernels) {
      // The table is in local memory if the placement says so, or if the kernel's extra local bytes could hold it.
      const bool table_is_local =
          variant.options.placement().path == ReadPath::local_memory ||
          (inspection.table_bytes > 0 && kernel.info.local_bytes - common_local_bytes >= inspection.table_bytes);
      for (const auto& text : observations(kernel, table_is_local)) {
        std::vector<std::string>& names = group_named(by_observation, text);
        if (names.empty() || names.back() != variant.name) names.push_back(variant.name);
      }
    }
  }
  std::vector<std::string> findings;
  for (const auto& group : by_code) {
    if (group.second.size() > 1) findings.push_back(listed(group.second) + " are the same machine code.");
  }
  for (const auto& [text, names] : by_observation) findings.push_back(fmt::format("In {}, {}.", listed(names), text));
  return findings;
}

}  // namespace perch::engine
