#pragma once

// Maps the colours of an image through a cube, or through a curve for each channel.

#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/function/arithmetic.hpp>
#include <perch/kernels/interpolate/options.hpp>
#include <perch/kernels/interpolate/pixels.hpp>
#include <perch/launch/choice.hpp>
#include <perch/members.hpp>

namespace perch {

/// Red, green, blue and a gap, where 1 is white.
using ColourNode = Pack<float, 4>;

namespace detail {

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(PERCH_GPU_PASS)
/// A colour as one of a CPU's vector registers. From loops, the compiler would make a vector of each channel instead.
using Colour = float __attribute__((vector_size(16)));
#else
struct Colour : ColourNode {
  friend PERCH_INLINE Colour operator+(const Colour& a, const Colour& b) {
    return {{{a[0] + b[0], a[1] + b[1], a[2] + b[2]}}};
  }
  friend PERCH_INLINE Colour operator-(const Colour& a, const Colour& b) {
    return {{{a[0] - b[0], a[1] - b[1], a[2] - b[2]}}};
  }
  friend PERCH_INLINE Colour operator*(float f, const Colour& a) { return {{{f * a[0], f * a[1], f * a[2]}}}; }
};
#endif

inline namespace PERCH_ISA {

/// A work item grades a run of pixels in stages, each of which is a loop that a CPU's compiler can vectorise.
template <class Run>
struct Grade {
  using Samples = typename Run::Samples;
  static constexpr int length = Run::length;
  static constexpr int item_bytes = 2 * sizeof(Samples);
  static constexpr bool is_float = Run::is_float;

  /// For each channel and pixel, the interval among the knots and the weight within it.
  struct Places {
    int index[3][length];
    float weight[3][length];
  };
  using Colours = Pack<float, 4 * length>;

  Table<ColourNode> nodes;
  Run run;
  ColourMethod method;
  int size;
  float first[3];
  float per_sample[3];
  float alpha_scale;

  PERCH_INLINE void operator()(std::int64_t item) const {
    const Samples samples = run.load(item);
    const Places places = locate(samples);
    Colours colours;
    if (method == ColourMethod::tetrahedral) {
      in_tetrahedra(places, colours);
    } else if (method == ColourMethod::linear) {
      in_cells(places, colours);
    } else {
      along_curves(places, colours);
    }
    run.store(item, as_samples(colours, samples));
  }

  PERCH_INLINE Places locate(const Samples& samples) const {
    const auto top = static_cast<float>(size - 1);
    Places places;
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      PERCH_UNROLL
      for (int c = 0; c < 3; ++c) {
        const float position = (static_cast<float>(samples[p * Run::channels + c]) - first[c]) * per_sample[c];
        const float inside = min(top, max(0.0F, position));  // NaN becomes 0.
        places.index[c][p] = min(static_cast<int>(inside), size - 2);
        places.weight[c][p] = is_float && is_nan(position) ? position : inside - static_cast<float>(places.index[c][p]);
      }
    }
    return places;
  }

  PERCH_INLINE static Colour node(const ColourNode* table, int number) {
    return bit_cast<Colour>(load_pack<4>(table[static_cast<unsigned>(number)].values));
  }

  PERCH_INLINE static void put(Colours& colours, int p, const Colour& colour) {
    memcpy(&colours[4 * p], &colour, sizeof(colour));
  }

  PERCH_INLINE int first_corner(const Places& places, int p) const {
    return (places.index[2][p] * size + places.index[1][p]) * size + places.index[0][p];
  }

  PERCH_INLINE static Colour lerp(const Colour& a, const Colour& b, float weight) { return a + weight * (b - a); }

  /// The path from a cell's first corner to its last follows the axes in the order of their weights, greatest first.
  PERCH_INLINE void in_tetrahedra(const Places& places, Colours& colours) const {
    const int diagonal = 1 + size + size * size;
    int corner[3][length];
    float share[4][length];
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      const float r = places.weight[0][p];
      const float g = places.weight[1][p];
      const float b = places.weight[2][p];
      const float most = max(max(r, g), b);
      const float least = min(min(r, g), b);
      const float middle = max(min(r, g), min(max(r, g), b));
      corner[0][p] = first_corner(places, p);
      corner[1][p] = corner[0][p] + (r == most ? 1 : g == most ? size : size * size);
      corner[2][p] = corner[0][p] + diagonal - (r == least ? 1 : g == least ? size : size * size);
      share[0][p] = is_float && is_nan(r + g + b) ? r + g + b : 1 - most;
      share[1][p] = most - middle;
      share[2][p] = middle - least;
      share[3][p] = least;
    }
    const ColourNode* table = &nodes[0];
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      put(colours, p,
          share[0][p] * node(table, corner[0][p]) + share[1][p] * node(table, corner[1][p]) +
              share[2][p] * node(table, corner[2][p]) + share[3][p] * node(table, corner[0][p] + diagonal));
    }
  }

  PERCH_INLINE void in_cells(const Places& places, Colours& colours) const {
    const ColourNode* table = &nodes[0];
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      Colour edges[4];
      PERCH_UNROLL
      for (int edge = 0; edge < 4; ++edge) {
        const int corner = first_corner(places, p) + (edge / 2 * size + edge % 2) * size;
        edges[edge] = lerp(node(table, corner), node(table, corner + 1), places.weight[0][p]);
      }
      const float green = places.weight[1][p];
      put(colours, p, lerp(lerp(edges[0], edges[1], green), lerp(edges[2], edges[3], green), places.weight[2][p]));
    }
  }

  PERCH_INLINE void along_curves(const Places& places, Colours& colours) const {
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      colours[4 * p + 3] = 0;
      PERCH_UNROLL
      for (int c = 0; c < 3; ++c) {
        const float low = nodes[places.index[c][p]][c];
        colours[4 * p + c] = low + places.weight[c][p] * (nodes[places.index[c][p] + 1][c] - low);
      }
    }
  }

  PERCH_INLINE Samples as_samples(const Colours& colours, const Samples& given) const {
    Pack<typename Run::Value, 4 * length> padded;
    PERCH_EACH
    for (int i = 0; i < 4 * length; ++i) padded[i] = Run::as_sample(Run::white * colours[i]);
    Samples samples;
    PERCH_EACH
    for (int p = 0; p < length; ++p) {
      PERCH_UNROLL
      for (int c = 0; c < Run::channels; ++c) {
        const int i = p * Run::channels + c;
        samples[i] = c < 3 ? padded[4 * p + c] : Run::as_sample(alpha_scale * static_cast<float>(given[i]));
      }
    }
    return samples;
  }
};

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// Grades Views of (pixel, channel), in RGB or RGBA. `nodes` has a row for each knot of the curves, or the cube's rows
/// with red running fastest. Samples are std::uint8_t or std::uint16_t, which are rounded and clamped, or float.
template <class Space, class Pixels, class Out, class Where>
void grade(const Space& space, const Table<ColourNode>& nodes, const Pixels& pixels, const Out& out, Where&& where,
           const GradeOptions& options) {
  static const std::string label = "perch::grade";
  const double size = options.size;
  const double wanted = options.method == ColourMethod::curves ? size : size * size * size;
  detail::require(size >= 2 && static_cast<double>(nodes.size()) == wanted, label.c_str(),
                  "the number of nodes does not fit options.size, which must be at least 2");
  detail::with_pixel_run<Space>(pixels, out, [&](const auto& run) {
    detail::Grade<std::decay_t<decltype(run)>> kernel{nodes, run, options.method,     options.size,
                                                      {},    {},  options.alpha_scale};
    for (int c = 0; c < 3; ++c) {
      kernel.first[c] = static_cast<float>(options.first[c]);
      kernel.per_sample[c] = static_cast<float>((size - 1) / (options.last[c] - options.first[c]));
    }
    perch::parallel_for(label, detail::Range<Space>(space, 0, run.items()), where, kernel);
  });
}

}  // namespace PERCH_ISA
}  // namespace perch
