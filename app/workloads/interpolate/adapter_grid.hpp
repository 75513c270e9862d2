#pragma once

#include <cmath>

#include <perch/kernels/interpolate/points.hpp>

#include "workloads/interpolate/adapter.hpp"
#include "workloads/interpolate/member_adapter.hpp"

namespace perch::app {

/// The values, or their logarithms, with the quantities padded to whole groups.
template <class T>
std::vector<T> grouped_values(const GridInputs& inputs, int group) {
  const std::int64_t padded = (inputs.quantities + group - 1) / group * group;
  const auto* given = reinterpret_cast<const T*>(inputs.values.get());
  std::vector<T> values(inputs.nodes * padded);
  for (std::int64_t node = 0; node < inputs.nodes; ++node) {
    for (std::int64_t q = 0; q < inputs.quantities; ++q, ++given)
      values[node * padded + q] = inputs.log_values ? std::log(*given) : *given;
  }
  return values;
}

template <class T>
Axis<T> axis_of(const GridInputs& inputs, std::size_t number, int group) {
  const Outside outside = inputs.outside == OutsideRule::extrapolate ? Outside::extrapolate : Outside::clamp;
  if (number == inputs.axes.size()) return Axis<T>::even(0, 1, (inputs.quantities + group - 1) / group, outside);
  const std::vector<T> knots(inputs.axes[number].knots.begin(), inputs.axes[number].knots.end());
  if (inputs.axes[number].even)
    return Axis<T>::even(knots.front(), knots.back(), static_cast<std::int64_t>(knots.size()), outside);
  return {"grid[" + std::to_string(number) + "]", knots, outside};
}

template <class T, int Axes, int Group>
std::unique_ptr<Adapter> grid_adapter_of(const GridInputs& inputs) {
  constexpr int rank = Group == 1 ? Axes : Axes + 1;
  std::array<Axis<T>, rank> axes;
  InterpolateOptions options{0, inputs.log_values};
  for (int a = 0; a < rank; ++a) {
    axes[a] = axis_of<T>(inputs, a, Group);
    if (a < Axes && inputs.axes[a].logarithmic) options.log_axes |= 1U << a;
  }
  const Interpolant<T, rank, Group> function("values", axes, grouped_values<T>(inputs, Group));
  return std::make_unique<MemberAdapter>(
      [function, options, quantities = inputs.quantities](auto& where, const Space& space, const Chunk& device) {
        const std::int64_t count = device.units.count;
        interpolate(space, function, DeviceSpan<const T**>(static_cast<const T*>(device.inputs[0]), count, Axes),
                    DeviceSpan<T**>(static_cast<T*>(device.output), count, quantities), where, options);
      });
}

/// Each precision is instantiated in its own file, so that they compile in parallel.
template <class T>
std::unique_ptr<Adapter> grid_adapter(const GridInputs& inputs) {
  constexpr int group = quantity_group<T>;
  constexpr std::array single{grid_adapter_of<T, 1, 1>, grid_adapter_of<T, 2, 1>, grid_adapter_of<T, 3, 1>,
                              grid_adapter_of<T, 4, 1>};
  constexpr std::array several{grid_adapter_of<T, 1, group>, grid_adapter_of<T, 2, group>, grid_adapter_of<T, 3, group>,
                               grid_adapter_of<T, 4, group>};
  return (inputs.quantities == 1 ? single : several).at(inputs.axes.size() - 1)(inputs);
}

}  // namespace perch::app
