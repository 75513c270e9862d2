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

/// No kernel takes too many registers for a GPU team of this size.
inline constexpr int safe_team_size = 256;

/// A launch without its types: the tables, and what its policy and its device allow.
class AnyLaunch {
 public:
  struct Traits {
    int warp_size;
    int most_threads;                  ///< In a team.
    bool has_shape;                    ///< Perch cuts the work into teams, if a table needs setting up.
    bool combines;                     ///< It is a reduction or a scan.
    std::int64_t lasting_setup_bytes;  ///< See TuningParameters.
  };

  const std::string& label;
  Traits traits;
  int device;
  int table_count;
  std::array<const TableRecord*, most_tables> tables;

  virtual TeamLimits limits(const TeamShape& shape) const = 0;

 protected:
  AnyLaunch(const std::string& name, const Traits& launch_traits, int device_number, int count,
            const std::array<const TableRecord*, most_tables>& records)
      : label(name), traits(launch_traits), device(device_number), table_count(count), tables(records) {}
  ~AnyLaunch() = default;
};

/// One table's placement.
struct TableRule {
  const PlacementInfo* placement = nullptr;
  std::string (*reserve)(LaunchPlan&, TableSlot&) = nullptr;  ///< See Placement::reserve.
};

/// What the types of a launch say of one placement. It is a constant of the program.
struct PlacedKernel {
  const PlacementInfo* placement = nullptr;
  const TableRule* tables = nullptr;  ///< A table may be pinned, or get an equivalent placement.
  const char* unsupported = nullptr;  ///< Why the types rule the placement out, or null.
  bool listed = true;                 ///< The kernel's `placements` list has it, so a run-time choice can reach it.
  bool sets_up = false;               ///< A table needs setting up by each team or thread.
  bool uses_warp = false;
  std::array<const char*, capacity_classes> oversized = {};  ///< For each capacity class: why it is too large, or null.

  /// Enqueues the kernel. Null if it is not compiled.
  void (*run)(const AnyLaunch&, LaunchPlan&) = nullptr;
};

/// A launch's kernel in each placement of AllPlacements.
struct PlacedKernels {
  const PlacedKernel* kernels;
  int count;

  const PlacedKernel& operator[](int position) const { return kernels[position]; }
};

/// The one place where a launch is planned. It allocates only to give the reason why the launch cannot run.
LaunchPlan plan_launch(const AnyLaunch& launch, const PlacedKernel& kernel, const TeamShape& shape);

/// Enqueues a planned launch, or throws UnsupportedLaunch.
void run_plan(const AnyLaunch& launch, const PlacedKernel& kernel, LaunchPlan& plan);

/// Both steps.
void plan_and_run(const AnyLaunch& launch, const PlacedKernel& kernel, const TeamShape& shape);

Support support_of(const AnyLaunch& launch, const PlacedKernels& kernels, int position, const TeamShape& shape);

/// Every placement, simplest first. One that is distinct and can run is followed by its other team shapes that can.
std::vector<CheckedCandidate> list_candidates(const AnyLaunch& launch, const PlacedKernels& kernels);

}  // namespace perch::detail
