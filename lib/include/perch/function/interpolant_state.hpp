#pragma once

#include <memory>
#include <optional>
#include <string>

#include <perch/function/axis_access.hpp>
#include <perch/function/state.hpp>

namespace perch::detail {

/// What the copies of an Interpolant share, whatever its numbers of axes and of quantities.
template <class T>
class InterpolantState final : public ValueState {
 public:
  PERCH_ONCE static InterpolantState* make(const std::string& label, const Axis<T>* axes, int rank, int quantities,
                                           bool can_pack, const StridedValues<T>& values) {
    const std::string owner = owner_text("interpolant", label);
    std::vector<std::int64_t> knots(rank);
    for (int axis = 0; axis < rank; ++axis) knots[axis] = axes[axis].size();
    const NodeGrid grid(owner, knots, quantities, node_width<T>(quantities));
    const StridedValues<T> fitted = fit_to_grid(owner, values, grid);
    auto state = std::make_unique<InterpolantState>(label, grid);
    state->offer_layout(axes[0], can_pack);
    state->fill(fitted);
    return state.release();
  }

  InterpolantState(const std::string& name, const NodeGrid& nodes)
      : ValueState(name, ValueLayout::interleaved, nodes.padded_nodes() * nodes.width * sizeof(T)), grid(nodes) {}

  PERCH_ONCE void update(const StridedValues<T>& values) {
    const StridedValues<T> fitted = fit_to_grid(owner_text("interpolant", label), values, grid);
    fence_all("perch::Interpolant::update");
    fill(fitted);
  }

  /// Some of the quantities, in C order.
  PERCH_ONCE std::vector<T> extract(const std::vector<int>& which) const {
    std::vector<T> values;
    values.reserve(grid.nodes() * which.size());
    for (std::int64_t node = 0; node < grid.nodes(); ++node) {
      for (const int quantity : which) values.push_back(first_layout<T>()[node * grid.width + quantity]);
    }
    return values;
  }

  const NodeGrid grid;
  MirroredBytes inverse;  ///< See InverseTables. Empty if there are several quantities.

 private:
  void offer_layout(const Axis<T>& first_axis, bool can_pack) {
    // One more than the nodes, for the zeros that follow the last.
    const std::int64_t node_bytes = (grid.nodes() + 1) * grid.width * sizeof(T);
    if (grid.extents.size() == 1 && AxisAccess<T>{first_axis}.can_search()) {
      offer(ValueLayout::slopes, 2 * node_bytes, FunctionParameters::slopes_bytes,
            [this, first_axis](const void* nodes, void* lines) {
              add_slopes(grid, AxisAccess<T>{first_axis}.ascending_knots(), static_cast<const T*>(nodes),
                         static_cast<T*>(lines));
            });
    } else if (can_pack) {
      offer(ValueLayout::packed, node_bytes << grid.extents.size(), FunctionParameters::packed_cells_bytes,
            [this](const void* nodes, void* cells) {
              pack_cells(grid, static_cast<const T*>(nodes), static_cast<T*>(cells));
            });
    }
  }

  void fill(const StridedValues<T>& fitted) {
    T* const nodes = first_layout<T>();
    interleave(fitted, grid, nodes);
    refresh();
    if (grid.quantities > 1) return;
    if (tables_) {
      tables_->check(nodes);
    } else {
      tables_.emplace(owner_text("interpolant", label), grid, nodes, FunctionParameters::largest_layout_bytes);
      inverse.allocate(label, tables_->bytes());
      has_guide = tables_->has_guide();
    }
    tables_->write(nodes, inverse.host.data());
    inverse.upload();
  }

  std::optional<InverseTables<T>> tables_;
};

}  // namespace perch::detail
