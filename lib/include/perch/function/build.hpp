#pragma once

// Checks the data of tabulated functions, and builds their layouts and guides, in host memory. Nothing here sees
// Kokkos. The templates are compiled for float and double. `owner` names the function in error messages.

#include <cstdint>
#include <string>
#include <vector>

#include <perch/function/guide.hpp>

namespace perch::detail {

inline constexpr int most_axes = 5;

/// The user's values, in any layout.
template <class T>
struct StridedValues {
  const T* data = nullptr;
  std::vector<std::int64_t> extents;
  std::vector<std::int64_t> strides;
};

/// The values of a node with their padding: a power of two up to 16 bytes, and whole 16-byte words beyond.
template <class T>
constexpr int node_width(int quantities) {
  constexpr int word = 16 / sizeof(T);
  return quantities <= 2 ? quantities : (quantities + word - 1) / word * word;
}

/// The nodes of a function, in C order.
struct NodeGrid {
  std::vector<int> extents;
  int quantities = 1;
  int width = 1;

  /// Throws Error if kernels could not number the nodes.
  NodeGrid(const std::string& owner, const std::vector<std::int64_t>& knots, int node_quantities, int padded_width);

  std::int64_t nodes() const;

  /// In nodes. It is 0 for an axis of one knot, except for the last axis, whose stride kernels take to be 1.
  int stride(int axis) const;

  /// Kernels read the cell that begins at any node, so the last node is followed by zeros.
  std::int64_t padded_nodes() const;
};

/// Gives `values` an axis for each of the grid's and one for the quantities, or throws Error if its shape does not fit.
template <class T>
StridedValues<T> fit_to_grid(const std::string& owner, StridedValues<T> values, const NodeGrid& grid);

/// Writes the quantities of each node, `grid.width` values apart. The values have been fitted to the grid.
template <class T>
void interleave(const StridedValues<T>& values, const NodeGrid& grid, T* nodes);

/// Writes the corners of the cell that begins at each node. Bit a of a corner's number is its side along axis a.
template <class T>
void pack_cells(const NodeGrid& grid, const T* nodes, T* cells);

/// Writes each node of a curve, followed by the slopes towards the next.
template <class T>
void add_slopes(const NodeGrid& grid, const T* knots, const T* nodes, T* lines);

/// The records that continue a cubic curve as straight lines, so that a kernel evaluates a point outside like any
/// other. They are counted from the curve's last knot, and each takes the room of two: a pair (c0, c1), and a pair of
/// zeros.
enum EndRecord { last_tangent = 0, first_tangent = 2, last_constant = 4, first_constant = 6, end_records = 8 };

/// The (value, derivative) at each knot of each curve. Throws Error unless the shapes fit and all are finite.
template <class T>
std::vector<T> cubic_nodes(const std::string& owner, int knots, const StridedValues<T>& values,
                           const StridedValues<T>& derivatives);

/// The forms of the records of cubics. A record is a cubic c0 + c1 t + c2 t^2 + c3 t^3 in an interval's weight t.
enum class CubicForm {
  knots,   ///< Pairs (c0, c1). The next pair gives the other two coefficients. It needs an even axis.
  planes,  ///< All records' (c0, c1), and then all their (c2, c3).
  whole    ///< c0 to c3, the three coefficients of the derivative by the coordinate, and a gap.
};

/// `nodes` are from cubic_nodes, and `widths` has an entry for each knot: that of the interval after it, or of the
/// last.
template <class T>
void write_cubics(CubicForm form, const std::vector<T>& widths, const std::vector<T>& nodes, T* records);

/// Throws Error unless an even axis can have these knots.
template <class T>
void check_even_knots(T first, T last, std::int64_t count);

/// A copy of the knots. Throws Error, with the index, unless they are finite, and ascend or descend.
template <class T>
std::vector<T> sorted_knots(const std::string& owner, const StridedValues<T>& given);

/// Bins for these finite numbers times `sign`, such that each gets a similar share of them.
template <class T>
Bins<T> fit_bins(const T* numbers, std::int64_t count, T sign, std::int64_t most_bins);

/// The ascending knots of one or more curves, and then the first knot of each curve, and then their guide.
template <class T>
struct KnotIndex {
  std::vector<std::uint32_t> words;
  int starts_offset = 0;  ///< In words. There is a last entry for the end of the last curve.
  KnotGuide<T> guide;
};

/// Curve c has the knots from starts[c] to starts[c + 1], at least two. For `dense_bytes`, see
/// TuningParameters.
template <class T>
KnotIndex<T> index_knots(const std::vector<T>& knots, const std::vector<int>& starts, std::int64_t dense_bytes);

/// The knots of a family's curves, ascending, and their nodes: the quantities, and then the knot.
template <class T>
struct SortedCurves {
  std::vector<T> knots;
  std::vector<int> starts;
  std::vector<T> nodes;
};

template <class T>
SortedCurves<T> sort_curves(const std::string& owner, const std::vector<std::int64_t>& counts,
                            const StridedValues<T>& knots, const StridedValues<T>& values, int quantities);

/// An InverseHeader for each axis, and then the error messages and the guides.
template <class T>
class InverseTables {
 public:
  /// Checks the values, and makes room for a guide along each axis where they are monotone, last axis first, while
  /// that stays within `most_bytes`.
  InverseTables(std::string owner, NodeGrid grid, const T* nodes, std::int64_t most_bytes);

  /// Checks new values. An axis that had no room gets no guide.
  void check(const T* nodes);

  bool has_guide() const { return bytes_ > first_guide(); }
  std::int64_t bytes() const { return bytes_; }

  /// The nodes are those that were last checked.
  void write(const T* nodes, char* tables) const;

 private:
  struct Along {
    int direction = 0;
    std::string complaint;
    std::int64_t room = 0;  ///< The offset of the guide, or 0.
  };

  std::int64_t first_guide() const;

  std::string owner_;
  NodeGrid grid_;
  std::vector<Along> axes_;
  bool finite_ = true;
  std::int64_t bytes_ = 0;
};

}  // namespace perch::detail
