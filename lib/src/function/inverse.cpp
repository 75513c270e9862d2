// Checks whether a function's values are monotone along each axis, and builds the guides of its inverses.

#include <algorithm>
#include <cmath>
#include <utility>

#include <perch/function/build.hpp>

#include "function/text.hpp"

namespace perch::detail {
namespace {

/// Fixed, since an update rewrites the messages in place.
constexpr std::int64_t complaint_bytes = 512;

/// The nodes as (outer, knot, inner), where `knot` runs along one axis.
struct Columns {
  std::int64_t outer = 1;
  int knots;
  std::int64_t inner = 1;

  Columns(const NodeGrid& grid, int axis) : knots(grid.extents[axis]) {
    for (int other = 0; other < static_cast<int>(grid.extents.size()); ++other) {
      if (other != axis) (other < axis ? outer : inner) *= grid.extents[other];
    }
  }

  std::int64_t bracket_bytes() const { return knots <= most_short_bracket_knots ? 2 : 8; }

  /// As many as make the guide no larger than the values.
  std::int64_t most_bins(std::int64_t value_bytes) const { return knots * value_bytes / bracket_bytes(); }
};

std::vector<std::int64_t> position_of(const NodeGrid& grid, std::int64_t node) {
  std::vector<std::int64_t> position(grid.extents.size());
  for (std::size_t axis = position.size(); axis-- > 0; node /= grid.extents[axis])
    position[axis] = node % grid.extents[axis];
  return position;
}

/// Sets the direction of the values along an axis, or returns why they have none.
template <class T>
std::string find_direction(const NodeGrid& grid, int axis, const T* nodes, int& direction) {
  const Columns columns(grid, axis);
  if (columns.knots == 1) return "it has only one knot";
  const auto place = [&](std::int64_t node) { return "(" + joined_numbers(position_of(grid, node), ", ") + ")"; };
  std::int64_t witness = -1;
  int found = 0;
  for (std::int64_t outer = 0; outer < columns.outer; ++outer) {
    const std::int64_t begin = outer * columns.knots * columns.inner;
    for (std::int64_t node = begin; node < begin + (columns.knots - 1) * columns.inner; ++node) {
      const T a = nodes[node];
      const T b = nodes[node + columns.inner];
      if (found > 0 ? a <= b : found < 0 ? a >= b : a == b) continue;
      if (std::isnan(a) || std::isnan(b))
        return "its value at node " + place(std::isnan(a) ? node : node + columns.inner) + " is NaN";
      if (found != 0) {
        return std::string("its values are not monotone: they ") + (found > 0 ? "rise" : "fall") + " after node " +
               place(witness) + ", but go from " + number_text(a) + " at " + place(node) + " to " + number_text(b) +
               " at " + place(node + columns.inner);
      }
      found = a < b ? 1 : -1;
      witness = node;
    }
  }
  direction = found < 0 ? -1 : 1;
  return {};
}

/// For each cell of the other axes and each bin, writes two knots that enclose the inverse at all the cell's corners.
template <class Index, class T>
void write_guide(const NodeGrid& grid, int axis, const T* nodes, const InverseHeader<T>& header, Bracket<Index>* out) {
  const Columns columns(grid, axis);
  const int knots = columns.knots;
  const auto sign = static_cast<T>(header.direction);
  std::vector<std::int64_t> corners;
  std::vector<int> lowest(knots);
  std::vector<int> highest(knots);
  for (std::int64_t column = 0; column < columns.outer * columns.inner; ++column) {
    corners = {column / columns.inner * knots * columns.inner + column % columns.inner};
    std::int64_t stride = 1;
    for (int other = static_cast<int>(grid.extents.size()) - 1; other >= 0; stride *= grid.extents[other--]) {
      if (other == axis || corners[0] / stride % grid.extents[other] + 1 == grid.extents[other]) continue;
      for (std::size_t i = 0, low_side = corners.size(); i < low_side; ++i) corners.push_back(corners[i] + stride);
    }
    for (int knot = 0; knot < knots; ++knot) {
      const T* row = nodes + knot * columns.inner;
      T least = sign * row[corners[0]];
      T greatest = least;
      for (const std::int64_t corner : corners) {
        least = std::min(least, sign * row[corner]);
        greatest = std::max(greatest, sign * row[corner]);
      }
      lowest[knot] = header.bins.of(least);
      highest[knot] = header.bins.of(greatest);
    }
    for (int bin = 0, bins = header.bins.count(), low = 0, high = 1; bin < bins; ++bin) {
      while (low + 2 < knots && highest[low + 1] < bin) ++low;
      while (high + 1 < knots && lowest[high] <= bin) ++high;
      *out++ = {static_cast<Index>(low), static_cast<Index>(high)};
    }
  }
}

}  // namespace

template <class T>
InverseTables<T>::InverseTables(std::string owner, NodeGrid grid, const T* nodes, std::int64_t most_bytes)
    : owner_(std::move(owner)), grid_(std::move(grid)), axes_(grid_.extents.size()), bytes_(first_guide()) {
  check(nodes);
  const std::int64_t guide_bytes = (grid_.nodes() * sizeof(T) + 15) / 16 * 16;
  for (int axis = static_cast<int>(axes_.size()) - 1; axis >= 0 && finite_; --axis) {
    // With fewer than five knots, bisection is as quick.
    if (axes_[axis].direction == 0 || grid_.extents[axis] < 5 || bytes_ + guide_bytes > most_bytes) continue;
    axes_[axis].room = bytes_;
    bytes_ += guide_bytes;
  }
}

template <class T>
std::int64_t InverseTables<T>::first_guide() const {
  return static_cast<std::int64_t>(axes_.size() * (sizeof(InverseHeader<T>) + complaint_bytes));
}

template <class T>
void InverseTables<T>::check(const T* nodes) {
  finite_ = std::all_of(nodes, nodes + grid_.nodes(), [](T value) { return std::isfinite(value); });
  for (int axis = 0; axis < static_cast<int>(axes_.size()); ++axis) {
    Along& along = axes_[axis];
    along.direction = 0;
    const std::string cause = find_direction(grid_, axis, nodes, along.direction);
    along.complaint = owner_.substr(0, 128) + " has no inverse along axis " + std::to_string(axis) + ": " + cause;
  }
}

template <class T>
void InverseTables<T>::write(const T* nodes, char* tables) const {
  for (int axis = 0; axis < static_cast<int>(axes_.size()); ++axis) {
    const Along& along = axes_[axis];
    const Columns columns(grid_, axis);
    InverseHeader<T> header{};
    header.direction = along.direction;
    if (along.direction == 0) {
      header.offset = static_cast<std::int32_t>(axes_.size() * sizeof(header) + axis * complaint_bytes);
      tables[header.offset + along.complaint.copy(tables + header.offset, complaint_bytes - 1)] = '\0';
    } else if (!finite_) {
      header.offset = header.has_infinities;
    } else if (along.room > 0) {
      header.offset = static_cast<std::int32_t>(along.room);
      header.bins = fit_bins(nodes, grid_.nodes(), static_cast<T>(along.direction), columns.most_bins(sizeof(T)));
      if (columns.knots <= most_short_bracket_knots) {
        write_guide(grid_, axis, nodes, header, reinterpret_cast<Bracket<std::uint8_t>*>(tables + along.room));
      } else {
        write_guide(grid_, axis, nodes, header, reinterpret_cast<Bracket<int>*>(tables + along.room));
      }
    }
    std::memcpy(tables + axis * sizeof(header), &header, sizeof(header));
  }
}

template class InverseTables<float>;
template class InverseTables<double>;

}  // namespace perch::detail
