#pragma once

#include <memory>
#include <string>

#include <perch/kernels/lut/colours.hpp>

#include "workloads/adapter_support.hpp"
#include "workloads/lut/adapter.hpp"
#include "workloads/lut/integers.hpp"

namespace perch::app {

/// A lookup depends only on an entry's width, so T is an unsigned integer.
template <class T, class TableType>
class LutAdapter : public Adapter {
  static constexpr bool has_colours = std::is_same_v<TableType, ColourTable<T>>;

  auto call(int width, const Space& space, const Chunk& device) const {
    LookupOptions options = options_;
    options.width = width;
    return [this, options, space, count = device.units.count * layout_.indices_per_unit(), data = device.inputs[0],
            out = DeviceSpan<T*>(static_cast<T*>(device.output), device.units.count * layout_.rows)](auto& where) {
      with_integers(index_dtype_, data, [&](const auto* typed) {
        const DeviceSpan<decltype(typed)> indices(typed, count);
        if constexpr (!has_colours) {
          lookup(space, table_, indices, out, where, options);
        } else if (layout_.kind == TableLayout::palette) {
          lookup_palette(space, table_, indices, out, where, options);
        } else if constexpr (sizeof(T) == 1) {
          lookup_channels(space, table_, indices, out, where, options);
        }
      });
    };
  }

 public:
  explicit LutAdapter(const LutConfig& config)
      : table_(upload(config)),
        layout_(config.layout),
        index_dtype_(config.index_dtype),
        options_{config.bounds == Bounds::error ? Bounds::unchecked : config.bounds, config.rounds, 16,
                 info(config.table->dtype()).kind == 'i'} {}

  ParameterValue preferred(const std::string& /*axis*/, const PlacementInfo& placement) const override {
    if (!std::is_same_v<TableType, Table<T, PerItem>> || on_cpu) return 16;
    // A thread holds a row for each element that it moves, so narrow accesses leave room for more threads.
    return placement.path == ReadPath::scratch ? 4 : 8;
  }

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    if (layout_.rows * layout_.entries == 0) return {Status::ok, {}, {}, false};
    const auto dry = [this](int width) { return dry_run(call(width, Space(), dry_chunk)); };
    int width = width_of(variant);
    builder.take_placement(dry(width));
    while (width < 16 && dry(2 * width).same_kernel(dry(width))) width *= 2;
    builder.same("width", width, on_cpu ? cpu_width_reason : "both widths move as many elements at a time");
    return builder.result();
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    return placed(variant, purpose, call(width_of(variant), space_of(queue), device));
  }

  AccessPattern watch(const Candidate& variant, Queue& queue, const Chunk& device) override {
    return watched(call(width_of(variant), space_of(queue), device));
  }

 private:
  static int width_of(const Candidate& variant) { return variant["width"].as<int>(); }

  static TableType upload(const LutConfig& config) {
    const std::vector<T> values = read_all<T>(*config.table);
    const auto [kind, rows, entries] = config.layout;
    const std::int64_t row_stride = kind == TableLayout::per_item ? entries : 1;
    const std::int64_t entry_stride = kind == TableLayout::per_item ? 1 : rows;
    return {"table", Kokkos::View<const T**, Kokkos::LayoutStride, Kokkos::HostSpace>(
                         values.data(), has_colours ? Kokkos::LayoutStride(entries, entry_stride, rows, row_stride)
                                                    : Kokkos::LayoutStride(rows, row_stride, entries, entry_stride))};
  }

  TableType table_;
  TableLayout layout_;
  DType index_dtype_;
  LookupOptions options_;
};

/// Each width is instantiated in its own file, so that they compile in parallel.
template <class T>
std::unique_ptr<Adapter> typed_lut_adapter(const LutConfig& config) {
  // With fewer rows, such as an image's channels, all threads share the whole table.
  constexpr std::int64_t fewest_per_item_rows = 256;
  const TableLayout& layout = config.layout;
  // Channels wider than a byte have no kernel of their own, and are looked up as rows of the transposed table.
  if constexpr (sizeof(T) == 1 || sizeof(T) == 4) {
    if (layout.kind == TableLayout::palette || (layout.kind == TableLayout::channels && sizeof(T) == 1))
      return std::make_unique<LutAdapter<T, ColourTable<T>>>(config);
  }
  if (layout.rows >= fewest_per_item_rows) return std::make_unique<LutAdapter<T, Table<T, PerItem>>>(config);
  return std::make_unique<LutAdapter<T, Table<T>>>(config);
}

}  // namespace perch::app
