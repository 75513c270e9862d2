#pragma once

// Planning a launch: whether it can run in a placement, and with which offsets and teams. Nothing here is a template,
// or sees Kokkos. typed_launch.hpp describes a kernel and its tables in these terms.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <perch/core/candidate.hpp>
#include <perch/placement/resources.hpp>

namespace perch::detail {

/// The largest GPU team that can run whatever the kernel's register count.
inline constexpr int safe_team_size = 256;

/// A launch without its types: the tables, and what its policy and its device allow.
class AnyLaunch {
 public:
  struct Traits {
    int warp_size;
    int most_threads;                  ///< The largest team size.
    bool has_shape;                    ///< Whether a TeamShape applies when a table needs set-up.
    bool combines;                     ///< Whether the launch is a reduction or a scan.
    std::int64_t lasting_setup_bytes;  ///< See TuningParameters.
    bool chooses_storage = false;      ///< False on the host of a GPU, which has one copy of each function.
  };

  const std::string& label;
  Traits traits;
  int device;
  int table_count;
  std::array<const TableRecord*, most_tables> tables;

  /// Adds a member table, unless it is empty or already listed. Only the `most_tables` smallest are kept.
  void add_member(const TableRecord* table);

  virtual TeamLimits limits(const TeamShape& shape) const = 0;

  /// Makes the kernel's tabulated functions use this storage. The first use of a layout builds it.
  virtual void store_as(Storage /*storage*/) const {}

 protected:
  AnyLaunch(const std::string& name, const Traits& given, int device_number, int count,
            const std::array<const TableRecord*, most_tables>& records)
      : label(name), traits(given), device(device_number), table_count(count), tables(records) {}
  ~AnyLaunch() = default;
};

/// One table's placement.
struct TableRule {
  const PlacementInfo* placement = nullptr;
  std::string (*reserve)(LaunchPlan&, TableSlot&) = nullptr;  ///< See Placement::reserve.
  bool may_spill = false;  ///< Where scratch has no room for the table, the kernel reads it from global memory.
};

/// The rules for tables that are members of the functor.
extern const std::array<TableRule, most_tables> members_in_global;
extern const std::array<TableRule, most_tables> members_in_scratch;

/// The compile-time facts about one launch in one placement, and its kernel.
struct PlacedKernel {
  const PlacementInfo* placement = nullptr;
  const TableRule* tables = nullptr;  ///< One per table, which may be pinned or get an equivalent placement.
  const char* unsupported = nullptr;  ///< Why the types rule the placement out, or null.
  bool listed = true;                 ///< Whether the kernel's `placements` list includes this placement.
  bool sets_up = false;               ///< A table needs setting up by each team or thread.
  bool uses_warp = false;
  std::array<const char*, capacity_classes> oversized = {};  ///< Per capacity: why the functor is too large, or null.
  bool may_use_teams =
      false;  ///< It needs no set-up, but a team shape selects Perch's own launch in place of Kokkos's.

  /// Enqueues the kernel. Null if it is not compiled.
  void (*run)(const AnyLaunch&, LaunchPlan&) = nullptr;
};

/// A launch's kernel for each of its placements, in the order of AllPlacements.
struct PlacedKernels {
  const PlacedKernel* kernels;
  int count;

  const PlacedKernel& operator[](int position) const { return kernels[position]; }
};

/// The one place where a launch is planned. It allocates only to give the reason why the launch cannot run. Tables that
/// may spill get scratch smallest first, while it has room.
LaunchPlan plan_launch(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchSettings& settings);

/// Enqueues a planned launch, or throws UnsupportedLaunch.
void run_plan(const AnyLaunch& launch, const PlacedKernel& kernel, LaunchPlan& plan);

/// Calls plan_launch and then run_plan.
void plan_and_run(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchSettings& settings);

/// The kernel for a placement. Throws UnsupportedLaunch if there is none, as for most placements of member tables.
const PlacedKernel& kernel_named(const std::string& label, const PlacedKernels& kernels, std::string_view placement);

Support support_of(const AnyLaunch& launch, const PlacedKernels& kernels, int position, const TeamShape& shape);

/// Lists every placement, simplest first. Each distinct, supported placement is followed by its other supported team
/// shapes, by the candidates that leave its larger tables in global memory, and by its other layouts and searches.
std::vector<CheckedCandidate> list_candidates(const AnyLaunch& launch, const PlacedKernels& kernels);

}  // namespace perch::detail
