#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "model/workload.hpp"

namespace perch::test {

/// Runs everything at once, on a clock that only the toy kernels advance.
struct FakeQueue : app::Queue {
  double clock = 0;
  std::int64_t downloaded = 0;
  int flushes = 0;
  double busy = 0;

  void upload(void* device, const void* host, std::int64_t bytes) override { copy(device, host, bytes); }
  void download(void* host, const void* device, std::int64_t bytes) override {
    downloaded += bytes;
    copy(host, device, bytes);
  }
  void fill(void* device, std::uint8_t value, std::int64_t bytes) override {
    std::fill_n(static_cast<std::uint8_t*>(device), bytes, value);
  }
  void fence() override {}
  double time(const app::Launch& launch, int repeats) override {
    const double start = clock;
    for (int i = 0; i < repeats; ++i) launch();
    return clock - start;
  }
  void flush_cache() override { ++flushes; }
  double busy_share() override { return busy; }
  std::vector<engine::KernelInfo> kernels_of(const app::Launch&) override { return {}; }

 private:
  static void copy(void* to, const void* from, std::int64_t bytes) {
    if (bytes > 0) std::memcpy(to, from, static_cast<std::size_t>(bytes));
  }
};

/// With `host` false it acts as a GPU: its memory is the host's, but must be reached through transfers.
struct FakeDevice : app::Device {
  bool host = true;
  std::int64_t free = std::int64_t{1} << 32;
  std::int64_t allocated = 0;
  std::map<int, FakeQueue> queues;

  app::Machine describe() const override {
    app::Machine machine;
    machine.backend = "Fake";
    machine.device = "toy";
    machine.cache_bytes = 1024;
    machine.threads = host ? 1 : 0;
    return machine;
  }
  void measure_ceilings(app::Machine& machine) override {
    machine.copy_gbs = 1;
    machine.float_gflops = 20;
    machine.double_gflops = 10;
    machine.launch_seconds = 1e-6;
  }
  app::Parameters limits() const override { return {}; }
  bool is_host() const override { return host; }
  std::int64_t free_bytes() const override { return free; }
  app::Buffer allocate(const std::string&, std::int64_t bytes) override {
    allocated += bytes;
    constexpr std::align_val_t alignment{64};
    return {static_cast<std::byte*>(::operator new(static_cast<std::size_t>(bytes), alignment)),
            [](std::byte* memory) { ::operator delete (memory, std::align_val_t{64}); }};
  }
  app::Buffer allocate_pinned(const std::string& label, std::int64_t bytes) override { return allocate(label, bytes); }
  app::Queue& queue(int index) override { return queues[index]; }
};

/// What the toy workload is and does. It computes out[i] = 2 in[i] + 1, with in[i] = i % 1000 - 1.
template <class T>
struct Toy {
  std::int64_t units = 1000;
  std::int64_t reference_units = 1 << 20;
  std::int64_t launches = 1;
  std::int64_t table_bytes = 256;
  bool in_place = false;
  double flops = 0;
  double entries_per_warp = 0;

  /// Seconds for one pass. A twin's placement is "twin".
  std::function<double(const Candidate&)> seconds = [](const Candidate&) { return 1e-3; };

  /// Further seconds for each unit of each launch. With it, a pass can be cut to fewer launches.
  std::function<double(const Candidate&)> unit_seconds;

  std::function<double(const Candidate&)> setup_seconds;

  /// Whether a variant leaves a unit unwritten, and what it makes of a right value.
  std::function<bool(const Candidate&, std::int64_t unit)> omits;
  std::function<T(const Candidate&, std::int64_t unit, T right)> spoil;

  static constexpr app::DType dtype = std::is_integral_v<T> ? app::DType::int32 : app::DType::float32;
  static T input(std::int64_t unit) { return static_cast<T>(unit % 1000 - 1); }
  static T output(std::int64_t unit) { return 2 * input(unit) + 1; }
};

template <class T>
struct ToyInput : app::Array {
  explicit ToyInput(std::int64_t count) : Array(Toy<T>::dtype, {count}, "the toy input") {}
  void read(app::Span elements, void* out) const override {
    for (std::int64_t i = 0; i < elements.count; ++i) static_cast<T*>(out)[i] = Toy<T>::input(elements.first + i);
  }
};

/// `texture` runs as `global`, and so does `constant` at width 4; `registers` cannot hold the table.
template <class T>
struct ToyAdapter : app::Adapter {
  Toy<T> toy;
  explicit ToyAdapter(Toy<T> definition) : toy(std::move(definition)) {}

  ParameterValue preferred(const std::string&, const PlacementInfo&) const override { return 16; }

  app::VariantSupport support(const Candidate& variant) const override {
    const std::string placement = variant["placement"].name();
    const Candidate unshaped = variant.with("team", {});
    if (placement == "registers") return {app::Status::skipped, "the table has 64 entries; the limit is 16"};
    if (placement == "texture" || (placement == "constant" && variant["width"] == "4")) {
      return {app::Status::same_as, "a toy has no such memory", unshaped.with("placement", "global")};
    }
    if (unshaped != variant && placement != "scratch") return {app::Status::same_as, "no shape", unshaped};
    return {app::Status::ok, "", {}, toy.table_bytes > 0};
  }

  AccessPattern watch(const Candidate&, app::Queue&, const app::Chunk& device) override {
    AccessPattern pattern{"toy", toy.table_bytes, 1, std::min(toy.table_bytes, device.units.count), device.units.count};
    pattern.entries_per_warp = pattern.lines_per_warp = toy.entries_per_warp;
    return pattern;
  }

  app::Launch bind(const Candidate& variant, app::Purpose purpose, app::Queue& queue,
                   const app::Chunk& device) override {
    const bool twin = purpose == app::Purpose::twin;
    if (toy.setup_seconds) static_cast<FakeQueue&>(queue).clock += toy.setup_seconds(variant);
    return [this, twin, variant, device, &queue] {
      const Candidate timed = twin ? with_twin(variant) : variant;
      const auto work = static_cast<double>(device.units.count * toy.launches);
      static_cast<FakeQueue&>(queue).clock +=
          toy.seconds(timed) + (toy.unit_seconds ? work * toy.unit_seconds(timed) : 0);
      auto* out = static_cast<T*>(device.output);
      const T* in = toy.in_place ? out : static_cast<const T*>(device.inputs[0]);
      for (std::int64_t i = 0; i < device.units.count; ++i) {
        const std::int64_t unit = device.units.first + i;
        if (toy.omits && toy.omits(variant, unit)) continue;
        // Repeated in place, an integer would overflow.
        const T right = twin || in[i] > 1000000 || in[i] < -1000000 ? T{} : 2 * in[i] + 1;
        out[i] = toy.spoil ? toy.spoil(variant, unit, right) : right;
      }
    };
  }

  static Candidate with_twin(const Candidate& variant) { return variant.with("placement", "twin"); }
};

/// T is std::int32_t or float.
template <class T>
struct ToyProblem : app::Problem {
  Toy<T> toy;
  app::WorkLayout shape;

  explicit ToyProblem(Toy<T> definition = {}) : toy(std::move(definition)) {
    shape.units = shape.items = toy.units;
    shape.inputs = {std::make_shared<ToyInput<T>>(toy.units)};
    shape.output_dtype = Toy<T>::dtype;
    shape.output_shape = {toy.units};
    shape.in_place = toy.in_place;
    shape.table_bytes = toy.table_bytes;
    shape.item_name = "lookup";
    shape.launches = toy.launches;
    shape.reference_units = toy.reference_units;
  }

  const app::WorkLayout& layout() const override { return shape; }
  app::Parameters parameters() const override { return {{"count", toy.units}, {"table_bytes", toy.table_bytes}}; }
  app::Slice slice(app::Span units) const override { return {{units}, units}; }
  app::Arithmetic arithmetic(const Candidate&) const override { return {toy.flops, false}; }
  std::unique_ptr<app::Adapter> adapter() const override { return std::make_unique<ToyAdapter<T>>(toy); }

  std::unique_ptr<app::Problem> with_launches(std::int64_t launches) const override {
    Toy<T> fewer = toy;
    fewer.launches = launches;
    return toy.unit_seconds ? std::make_unique<ToyProblem>(fewer) : nullptr;
  }

  app::Mismatch verify(const app::Chunk& host, app::Span sample) const override {
    for (std::int64_t unit = sample.first; unit < sample.end(); ++unit) {
      const std::int64_t i = unit - host.units.first;
      const double expected = 2.0 * static_cast<const T*>(host.inputs[0])[i] + 1;
      const double error = std::abs(static_cast<const T*>(host.output)[i] - expected);
      if (error != 0) return {error, false, "element " + std::to_string(unit) + " is wrong"};
    }
    return {};
  }
};

struct ToyWorkload : app::Workload {
  std::string name() const override { return "toy"; }
  std::string summary() const override { return "Doubles numbers and adds one."; }
  std::vector<app::Key> keys() const override { return {{"count", app::KeyKind::integer, "Elements."}}; }
  std::vector<app::VariantAxis> axes() const override {
    return {{"placement",
             "Where the table lives.",
             {PlacementInfo{"global"}, PlacementInfo{"scratch", {}, {}, ReadPath::scratch},
              PlacementInfo{"constant", {}, {}, ReadPath::constant_cache}, PlacementInfo{"texture"},
              PlacementInfo{"registers", {}, {}, ReadPath::registers}}},
            {"width", "Bytes per access.", {4, 16}}};
  }
  std::unique_ptr<app::Problem> prepare(const app::Case& deck_case) const override {
    Toy<std::int32_t> toy;
    toy.units = deck_case.value_or<std::int64_t>("count", toy.units);
    return std::make_unique<ToyProblem<std::int32_t>>(toy);
  }
};

/// A case of the toy workload that leaves out every axis.
inline app::Case toy_case() {
  static const ToyWorkload workload;
  app::Case deck_case;
  deck_case.name = deck_case.group = "toy";
  deck_case.workload = &workload;
  deck_case.where = {"toy.yaml", 1, 1};
  return deck_case;
}

}  // namespace perch::test
