#pragma once

#include <array>
#include <optional>
#include <vector>

#include "workloads/potential/ewald_waves.hpp"

namespace perch::app {

struct DirectSum {
  std::array<long double, 4> field{};  ///< The potential and its gradient.

  std::array<long double, 2> magnitudes{};  ///< The sums of |q| / r and of |q| / r^2, which bound the rounding.

  long double spread = 0;  ///< The distance to the farthest source, over that to the nearest.
};

/// The field source by source, and in a periodic box by Ewald's sum. Long double holds the fifth power of any distance
/// between doubles. The sources must outlive it.
template <class Real>
class FieldReference {
 public:
  FieldReference(const PotentialConfig& config, const PointCharges& sources);

  /// At the target in a row of the chunk.
  DirectSum at(const Chunk& host, std::int64_t row) const;

 private:
  using Wide = long double;
  using Vector = std::array<Wide, 3>;

  /// A unit charge's potential f, -f' / r, and the same derivative of that.
  struct Radial {
    Wide value = 0, first = 0, second = 0;
  };

  Radial of_source(Wide square) const;
  Radial of_gaussian(Wide square) const;
  void add(DirectSum& sum, std::int64_t source, const Vector& towards, const Radial& radial) const;
  void add_magnitudes(DirectSum& sum, std::int64_t source, Wide distance, const Radial& radial) const;
  void add_images(DirectSum& sum, std::int64_t source, const Vector& nearest, const Radial& of_nearest) const;

  const PointCharges& sources_;
  bool targets_are_sources_;
  Wide cloud_radius_;
  std::optional<EwaldWaves> waves_;
  std::vector<Real> wrapped_;               ///< The positions, in the box about the origin.
  std::array<Wide, 2> image_magnitudes_{};  ///< See fmm::near_image_sizes.
};

}  // namespace perch::app
