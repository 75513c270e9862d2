#pragma once

#include <memory>
#include <string>

#include <perch/kernels/lut/lookup.hpp>

#include "workloads/adapter_support.hpp"
#include "workloads/lut/adapter.hpp"

namespace perch::app {

/// A lookup cares about a value's width, not its type, so T is an unsigned integer.
template <class T, class Kind>
class LutAdapter : public Adapter {
 public:
  explicit LutAdapter(const LutConfig& config) : table_(upload(*config.table)) {
    job_.index_bytes = size_of(config.index_dtype);
    job_.indices_signed = info(config.index_dtype).kind == 'i';
    job_.values_signed = info(config.table->dtype()).kind == 'i';
    job_.options.bounds = config.bounds == Bounds::error ? Bounds::unchecked : config.bounds;
    job_.options.rounds = config.rounds;
  }

  std::string preferred(const std::string& /*axis*/, const std::string& placement) const override {
    if (!Table<T, Kind>::per_item || on_cpu) return "16";
    // A thread holds a row for each element that it moves, so narrow accesses leave room for more threads.
    return placement.rfind("scratch", 0) == 0 ? "4" : "8";
  }

  Support support(const Options& variant) const override {
    SupportBuilder builder(variant);
    const detail::LookupJob job = job_for(variant);
    builder.placement(detail::with_lookup_kernel(Space(), table_, job, ask_support(table_, variant)));
    if (on_cpu) builder.same("width", "16", cpu_width_reason);
    int width = job.options.width;
    while (width < 16 && pack_length(2 * width) == pack_length(width)) width *= 2;
    if (!on_cpu) builder.same("width", std::to_string(width), "both widths move as many elements at a time");
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& /*host*/,
              const Chunk& device) override {
    detail::LookupJob job = job_for(variant);
    job.indices = device.inputs[0];
    job.out = device.output;
    job.count = device.units.count * table_.rows();
    return placed(variant, purpose, [this, job, space = space_of(queue)](const auto& where) {
      if (job.count > 0) detail::run_lookup(space, table_, job, where);
    });
  }

 private:
  static Table<T, Kind> upload(const Array& array) {
    const std::vector<T> values = read_all<T>(array);
    const std::int64_t rows = array.shape().size() == 2 ? array.shape()[0] : 1;
    return {"table", Kokkos::View<const T**, Kokkos::LayoutRight, Kokkos::HostSpace>(
                         values.data(), rows, rows == 0 ? 0 : array.size() / rows)};
  }

  int pack_length(int width) const {
    return detail::pack_length(width, job_.index_bytes, sizeof(T), Table<T, Kind>::per_item);
  }

  detail::LookupJob job_for(const Options& variant) const {
    detail::LookupJob job = job_;
    job.options.width = std::stoi(option(variant, "width"));
    return job;
  }

  Table<T, Kind> table_;
  detail::LookupJob job_;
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
