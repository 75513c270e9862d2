// Arranges the values of tabulated functions.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <perch/core/error.hpp>
#include <perch/function/build.hpp>

#include "function/text.hpp"

namespace perch::detail {

NodeGrid::NodeGrid(const std::string& owner, const std::vector<std::int64_t>& knots, int node_quantities,
                   int padded_width)
    : quantities(node_quantities), width(padded_width) {
  double count = 1;
  for (const std::int64_t each : knots) {
    if (each < 1) throw Error(owner + ": axis " + std::to_string(extents.size()) + " has no knots");
    count *= static_cast<double>(each);
    if (count > 1 << 30) throw Error(owner + " has " + joined_numbers(knots, " x ") + " nodes; the limit is 2^30");
    extents.push_back(static_cast<int>(each));
  }
}

std::int64_t NodeGrid::nodes() const {
  std::int64_t count = 1;
  for (const int extent : extents) count *= extent;
  return count;
}

int NodeGrid::stride(int axis) const {
  int later = 1;
  for (std::size_t other = axis + 1; other < extents.size(); ++other) later *= extents[other];
  return extents[axis] == 1 && axis + 1 < static_cast<int>(extents.size()) ? 0 : later;
}

std::int64_t NodeGrid::padded_nodes() const {
  std::int64_t count = nodes();
  for (int axis = 0; axis < static_cast<int>(extents.size()); ++axis) count += stride(axis);
  return count;
}

template <class T>
StridedValues<T> fit_to_grid(const std::string& owner, StridedValues<T> values, const NodeGrid& grid) {
  std::vector<std::int64_t> wanted(grid.extents.begin(), grid.extents.end());
  const std::string axes_text = joined_numbers(wanted, " x ");
  if (grid.quantities == 1 && values.extents == wanted) {
    values.extents.push_back(1);
    values.strides.push_back(0);
  }
  wanted.push_back(grid.quantities);
  if (values.extents == std::vector{grid.nodes() * grid.quantities}) {
    values.strides.resize(wanted.size(), values.strides[0]);
    for (std::size_t axis = wanted.size() - 1; axis-- > 0;)
      values.strides[axis] = values.strides[axis + 1] * wanted[axis + 1];
    values.extents = wanted;
  }
  if (values.extents == wanted) return values;
  throw Error(owner + " has " + joined_numbers(values.extents, " x ") + " values, but needs " + axes_text +
              (grid.quantities == 1
                   ? ": one for each knot"
                   : " x " + std::to_string(grid.quantities) + ": its knots, and then its quantities"));
}

template <class T>
void interleave(const StridedValues<T>& values, const NodeGrid& grid, T* nodes) {
  const int last = static_cast<int>(grid.extents.size()) - 1;
  const std::int64_t knot_stride = values.strides[last];
  const std::int64_t quantity_stride = values.strides[last + 1];
  for (std::int64_t row = 0; row < grid.nodes() / grid.extents[last]; ++row) {
    const T* from = values.data;
    std::int64_t rest = row;
    for (int axis = last - 1; axis >= 0; rest /= grid.extents[axis--])
      from += rest % grid.extents[axis] * values.strides[axis];
    for (int knot = 0; knot < grid.extents[last]; ++knot, nodes += grid.width) {
      for (int q = 0; q < grid.quantities; ++q) nodes[q] = from[knot * knot_stride + q * quantity_stride];
    }
  }
}

template <class T>
void pack_cells(const NodeGrid& grid, const T* nodes, T* cells) {
  std::vector<std::int64_t> offsets(grid.width);
  for (int q = 0; q < grid.width; ++q) offsets[q] = q;
  for (int axis = 0; axis < static_cast<int>(grid.extents.size()); ++axis) {
    for (std::size_t i = 0, low_side = offsets.size(); i < low_side; ++i)
      offsets.push_back(offsets[i] + std::int64_t{grid.stride(axis)} * grid.width);
  }
  for (const T* end = nodes + grid.nodes() * grid.width; nodes != end; nodes += grid.width) {
    for (const std::int64_t offset : offsets) *cells++ = nodes[offset];
  }
}

template <class T>
void add_slopes(const NodeGrid& grid, const T* knots, const T* nodes, T* lines) {
  const int count = grid.extents[0];
  for (int i = 0; i < count; ++i, nodes += grid.width, lines += 2 * grid.width) {
    for (int q = 0; q < grid.quantities; ++q) {
      const T rise = nodes[grid.width + q] - nodes[q];
      const T slope = i + 1 < count && knots[i] < knots[i + 1] ? rise / (knots[i + 1] - knots[i]) : 0;
      lines[q] = nodes[q];
      // NaN sends kernels to the nodes, where the slope has overflowed or lost digits.
      lines[grid.width + q] = rise == 0 || std::isnormal(slope) ? slope : std::numeric_limits<T>::quiet_NaN();
    }
  }
}

template <class T>
std::vector<T> cubic_nodes(const std::string& owner, int knots, const StridedValues<T>& values,
                           const StridedValues<T>& derivatives) {
  if (knots < 1) throw Error(owner + ": its axis has no knots");
  const std::int64_t rows = values.extents.empty() ? 1 : values.extents[0];
  const NodeGrid grid(owner, {std::max<std::int64_t>(1, values.extents.size() == 1 ? rows / knots : rows), knots}, 1,
                      2);
  if (grid.extents[0] > 1 << 26) throw Error(owner + " has more than 2^26 curves");
  std::vector<T> nodes(2 * grid.nodes() + 1);
  interleave(fit_to_grid(owner, values, grid), grid, nodes.data());
  interleave(fit_to_grid(owner + ", in its derivatives,", derivatives, grid), grid, nodes.data() + 1);
  nodes.pop_back();
  const auto bad = std::find_if(nodes.begin(), nodes.end(), [](T number) { return !std::isfinite(number); });
  if (bad == nodes.end()) return nodes;
  const std::int64_t place = bad - nodes.begin();
  throw Error(owner + ": curve " + std::to_string(place / 2 / knots) + " has the " +
              (place % 2 == 0 ? "value " : "derivative ") + number_text(*bad) + " at knot " +
              std::to_string(place / 2 % knots) + ", but a cubic needs finite ones");
}

template <class T>
void write_cubics(CubicForm form, const std::vector<T>& widths, const std::vector<T>& nodes, T* records) {
  const std::size_t knots = widths.size();
  const std::size_t curves = nodes.size() / 2 / knots;
  for (std::size_t curve = 0; curve < curves; ++curve) {
    const auto write = [&](std::size_t record, T width, std::array<T, 4> c) {
      record += curve * (knots - 1 + end_records);
      if (form == CubicForm::whole) {
        const T slope = width == 0 ? 0 : 1 / width;
        const T all[] = {c[0], c[1], c[2], c[3], c[1] * slope, 2 * c[2] * slope, 3 * c[3] * slope};
        std::copy(all, all + 7, records + 8 * record);
      } else {
        std::copy(c.begin(), c.begin() + 2, records + 2 * record);
      }
      if (form == CubicForm::planes)
        std::copy(c.begin() + 2, c.end(), records + 2 * (record + curves * (knots - 1 + end_records)));
    };
    const auto write_line = [&](EndRecord end, T width, T value, T rise) {
      write(knots - 1 + end, width, {value, rise});
    };
    const T* const first = &nodes[2 * knots * curve];
    const T* const last = first + 2 * (knots - 1);
    for (std::size_t i = 0; i + 1 < knots; ++i) {
      const T* node = first + 2 * i;
      const T* next = node + 2;
      const T c1 = node[1] * widths[i];
      const T c3 = next[1] * widths[i] + c1 - 2 * (next[0] - node[0]);
      write(i, widths[i], {node[0], c1, next[0] - node[0] - c1 - c3, c3});
    }
    write_line(last_tangent, widths.back(), last[0], last[1] * widths.back());
    write_line(last_constant, 0, last[0], 0);
    write_line(first_tangent, widths.front(), first[0], first[1] * widths.front());
    write_line(first_constant, 0, first[0], 0);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define PERCH_INSTANTIATE(T)                                                                                      \
  template StridedValues<T> fit_to_grid(const std::string&, StridedValues<T>, const NodeGrid&);                   \
  template void interleave(const StridedValues<T>&, const NodeGrid&, T*);                                         \
  template void pack_cells(const NodeGrid&, const T*, T*);                                                        \
  template void add_slopes(const NodeGrid&, const T*, const T*, T*);                                              \
  template std::vector<T> cubic_nodes(const std::string&, int, const StridedValues<T>&, const StridedValues<T>&); \
  template void write_cubics(CubicForm, const std::vector<T>&, const std::vector<T>&, T*);
// NOLINTEND(bugprone-macro-parentheses)
PERCH_INSTANTIATE(float)
PERCH_INSTANTIATE(double)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail
