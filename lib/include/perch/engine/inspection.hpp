#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/engine/queue.hpp>
#include <perch/engine/result.hpp>

namespace perch::engine {

/// What a machine instruction reads or writes.
enum class Access {
  global_load,     ///< LDG
  read_only_load,  ///< LDG.CONSTANT: through the read-only cache.
  global_store,    ///< STG
  argument_load,   ///< Constant bank 0, which holds the kernel's arguments.
  constant_load,   ///< Constant bank 3, which holds `__constant__` variables.
  scratch_load,    ///< LDS
  scratch_store,   ///< STS
  local_load,      ///< LDL
  local_store,     ///< STL
  generic_load,    ///< LD: the address decides the memory at run time.
  generic_store,   ///< ST
  texture,         ///< TEX, TLD
  shuffle,         ///< SHFL
  atomic           ///< ATOM, RED
};

/// How often one form of access appears in a kernel's code; not how often it runs.
struct AccessCount {
  Access kind = Access::global_load;
  int bits = 32;
  bool indexed = false;  ///< For the constant banks: a register holds the offset.
  int count = 0;
};

using AccessCounts = std::vector<AccessCount>;

/// The number of accesses for which `wanted` holds.
template <class Predicate>
int count_where(const AccessCounts& counts, const Predicate& wanted) {
  int sum = 0;
  for (const auto& entry : counts) sum += wanted(entry) ? entry.count : 0;
  return sum;
}

inline int count_of(const AccessCounts& counts, Access kind) {
  return count_where(counts, [kind](const AccessCount& entry) { return entry.kind == kind; });
}

inline int indexed_count_of(const AccessCounts& counts, Access kind) {
  return count_where(counts, [kind](const AccessCount& entry) { return entry.kind == kind && entry.indexed; });
}

/// A kernel's SASS.
struct MachineCode {
  int instructions = 0;  ///< 0 if the code could not be read.
  AccessCounts accesses;
  std::uint64_t fingerprint = 0;  ///< Equal for equal instructions.
  std::string listing;            ///< Empty unless listings were requested.
};

struct KernelInspection {
  KernelInfo info;
  MachineCode code;
};

struct VariantInspection {
  std::string name;
  Candidate options;
  Status status = Status::ok;  ///< `ok` if it has code of its own; nothing is verified here.
  std::string reason;
  std::string same_as;
  std::vector<KernelInspection> kernels;  ///< None on a CPU.
};

struct CaseInspection {
  std::string name;
  std::string workload;
  std::int64_t table_bytes = 0;
  std::vector<VariantInspection> variants;
  std::vector<std::string> findings;  ///< Notable observations, one sentence each.
  std::string missing;                ///< What could not be shown and why; empty if all is there.

  void add(const VariantResult& variant, const std::vector<KernelInfo>& kernels);
};

/// Fills in the kernels' code and the findings, or says what is missing.
void read_machine_code(CaseInspection& inspection, const Machine& machine, bool with_listings);

}  // namespace perch::engine
