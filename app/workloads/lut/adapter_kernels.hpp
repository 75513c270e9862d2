#pragma once

#include <memory>
#include <string>

#include <perch/kernels/lut/lookup.hpp>

#include "workloads/adapter_support.hpp"
#include "workloads/lut/adapter.hpp"
#include "workloads/lut/integers.hpp"

namespace perch::app {

/// A lookup cares about a value's width, not its type, so T is an unsigned integer.
template <class T, class Kind>
class LutAdapter : public Adapter {
  auto call(int width, const Space& space, const Chunk& device) const {
    LookupOptions options = options_;
    options.width = width;
    const std::int64_t count = device.units.count * table_.rows();
    return [this, options, space, count, indices = device.inputs[0],
            out = DeviceSpan<T*>(static_cast<T*>(device.output), count)](auto& where) {
      with_integers(index_dtype_, indices, [&](const auto* typed) {
        lookup(space, table_, DeviceSpan<decltype(typed)>(typed, count), out, where, options);
      });
    };
  }

 public:
  explicit LutAdapter(const LutConfig& config)
      : table_(upload(*config.table)),
        index_dtype_(config.index_dtype),
        options_{config.bounds == Bounds::error ? Bounds::unchecked : config.bounds, config.rounds, 16,
                 info(config.table->dtype()).kind == 'i'} {}

  std::string preferred(const std::string& /*axis*/, const std::string& placement) const override {
    if (!Table<T, Kind>::per_item || on_cpu) return "16";
    // A thread holds a row for each element that it moves, so narrow accesses leave room for more threads.
    return placement.rfind("scratch", 0) == 0 ? "4" : "8";
  }

  VariantSupport support(const Options& variant) const override {
    SupportBuilder builder(variant);
    if (table_.size() == 0) return {Status::ok, {}, {}, false};
    const auto dry = [this](int width) { return dry_run(call(width, Space(), dry_chunk)); };
    int width = width_of(variant);
    builder.placement(dry(width));
    while (width < 16 && dry(2 * width).same_kernel(dry(width))) width *= 2;
    builder.same("width", std::to_string(width),
                 on_cpu ? cpu_width_reason : "both widths move as many elements at a time");
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    return placed(variant, purpose, call(width_of(variant), space_of(queue), device));
  }

  AccessPattern watch(const Options& variant, Queue& queue, const Chunk& device) override {
    return watched(call(width_of(variant), space_of(queue), device));
  }

 private:
  static int width_of(const Options& variant) { return std::stoi(option(variant, "width")); }

  static Table<T, Kind> upload(const Array& array) {
    const std::vector<T> values = read_all<T>(array);
    const std::int64_t rows = array.shape().size() == 2 ? array.shape()[0] : 1;
    return {"table", Kokkos::View<const T**, Kokkos::LayoutRight, Kokkos::HostSpace>(
                         values.data(), rows, rows == 0 ? 0 : array.size() / rows)};
  }

  Table<T, Kind> table_;
  DType index_dtype_;
  LookupOptions options_;
};

/// Instantiated in a file for each width, so that they build side by side.
template <class T>
std::unique_ptr<Adapter> typed_lut_adapter(const LutConfig& config) {
  // A few rows, such as an image's channels, are one table for all threads.
  constexpr std::int64_t fewest_per_item_rows = 256;
  const Shape& shape = config.table->shape();
  if (shape.size() == 2 && shape[0] >= fewest_per_item_rows) return std::make_unique<LutAdapter<T, PerItem>>(config);
  return std::make_unique<LutAdapter<T, Shared>>(config);
}

}  // namespace perch::app
