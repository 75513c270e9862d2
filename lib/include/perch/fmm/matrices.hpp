#pragma once

// The fixed matrices of the rotation algorithm.

#include <cstdint>
#include <vector>

namespace perch::detail {

/// A square matrix that acts in place on a run of a lattice. Its rows are padded with zeros to an even length.
struct alignas(8) MatrixRun {
  std::int32_t matrix;  ///< The offset of its first entry.
  std::int16_t first;   ///< The run's first slot,
  std::int8_t step;     ///< and the distance to its second.
  std::int8_t size;
};

inline constexpr int runs_per_degree = 4;

struct RotationMatrices {
  std::vector<double> entries;

  /// For each degree, the four runs that swap the y and z axes, then the four that swap them back. After those, for
  /// each m from 0, the run along which M2L acts when its shift is the unit vector along z.
  std::vector<MatrixRun> runs;
};

RotationMatrices rotation_matrices(int order);

}  // namespace perch::detail
