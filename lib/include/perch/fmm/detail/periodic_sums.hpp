#pragma once

// The tables of a periodic box, which the host computes. The Green's function G has a tin-foil boundary, a neutralising
// background and a mean of zero. This header needs no Kokkos.

#include <array>
#include <cstdint>
#include <vector>

#include <perch/fmm/options.hpp>

namespace perch::fmm::detail {

/// A copy of the box, by the number of sides that it is displaced along each axis.
struct alignas(4) Image {
  std::int8_t along[3];
};

/// The images for which an M2L between whole boxes converges more slowly than `rate`, with the box itself.
std::vector<Image> near_images(const PeriodicBox::Sides& sides, double rate);

/// The M2L from a box's multipole expansion in all other images to its local expansion, both about its centre and with
/// a length unit of 1. Entry i * (order + 1)^2 + j takes slot j of RealExpansions to slot i.
///
/// It holds the harmonic part of those images' field. The rest of G is 2 pi r^2 / 3 V.
std::vector<double> far_image_matrix(const PeriodicBox::Sides& sides, double rate, int order);

/// The plane waves with one number along x, one along y, and `size` consecutive numbers along z.
struct WaveTile {
  static constexpr int size = 4;
  static constexpr int terms = 8 * size;  ///< The products of a cosine or a sine along each axis.

  int first[3];
  double weights[size];
};

/// Ewald's split of G. A Kaiser-Bessel window replaces the Gaussian, since it needs an eighth of the waves, and its
/// short-range part ends exactly at the cutoff.
struct EwaldSplit {
  static constexpr int max_degree = 27;

  /// The short-range part is 1 / r - P(2 r^2 / cutoff^2 - 1) / cutoff, up to the cutoff.
  struct Screen {
    double cutoff = 0;
    int degree = 0;
    double coefficients[max_degree + 1] = {};  ///< Of P, from the constant up.
    int copies[3] = {1, 1, 1};                 ///< How many sides span twice the cutoff, along each axis.
  } screen;

  std::vector<WaveTile> waves;

  /// `accuracy` is the error relative to the field of random charges, at least 2e-16.
  EwaldSplit(const PeriodicBox::Sides& sides, double accuracy);
};

}  // namespace perch::fmm::detail
