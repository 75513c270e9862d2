#pragma once

// What the copies of a tabulated function's handle share: its bytes in host and device memory.

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include <perch/backend/tuning_parameters.hpp>
#include <perch/function/build.hpp>
#include <perch/table/link.hpp>
#include <perch/table/state.hpp>

namespace perch::detail {

using FunctionParameters = TuningParameters<Kokkos::DefaultExecutionSpace>;

/// Bytes on the host, and their copy in the default execution space's memory. On a CPU the two are one.
struct MirroredBytes {
  Kokkos::View<char*, Kokkos::HostSpace> host;
  Kokkos::View<char*, Kokkos::DefaultExecutionSpace::memory_space> device;
  std::string label;

  /// Zeroes the host's bytes, and pads them to whole words.
  void allocate(const std::string& name, std::int64_t bytes) {
    require_kokkos(name);
    label = "perch::function::" + name;
    host = decltype(host)(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), round_up(bytes, 16));
    // Scattered points would miss the TLB at every node.
    if (bytes >= 4 << 20) engine::advise_huge_pages(host.data(), bytes);
    memset(host.data(), 0, host.size());
  }

  /// Fences.
  void upload() {
    if (device.data() == nullptr) device = mirror<decltype(device)>();
    Kokkos::deep_copy(device, host);
  }

 private:
  template <class View>
  View mirror() const {
    if constexpr (is_host<View>) {
      return host;
    } else {
      return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), host.size());
    }
  }
};

inline void describe_bytes(TableRecord& record, const std::string& label, std::int64_t bytes) {
  record.label = label;
  record.columns = bytes;
  record.value_bytes = 1;
  record.is_function = true;
}

/// The knots of an uneven axis or of a family, with their guide. Bisection reads only the part before the guide.
class KnotState final : public TableRecord {
 public:
  template <class T>
  KnotState(const std::string& name, const KnotIndex<T>& index) {
    describe_bytes(*this, name, 4 * static_cast<std::int64_t>(index.words.size()));
    bytes_.allocate(name, bytes());
    memcpy(bytes_.host.data(), index.words.data(), bytes());
    bytes_.upload();
    describe_bytes(without_guide_, name, std::int64_t{4} * index.guide.offset);
    has_guide = true;
    host_data = bytes_.host.data();
    device_data = without_guide_.device_data = bytes_.device.data();
  }

  const TableRecord* stored_as(Storage storage) const override {
    return storage.search == KnotSearch::guide ? this : &without_guide_;
  }

 private:
  MirroredBytes bytes_;
  TableRecord without_guide_;
};

/// A function's values. The host always has the first layout. A second may be derived from it. Each reaches the device
/// when a launch first reads it.
class ValueState : public TableRecord {
 public:
  using Derive = std::function<void(const void* first, void* second)>;

  ValueState(const std::string& name, ValueLayout first, std::int64_t bytes) {
    describe_bytes(*this, name, bytes);
    describe_bytes(copies_[0], name, bytes);
    layout = copies_[0].layout = first;
    copies_[0].memory.allocate(name, bytes);
    host_data = first_layout<char>();
  }

  template <class T>
  T* first_layout() const {
    return reinterpret_cast<T*>(copies_[0].memory.host.data());
  }

  /// Adds the second layout, unless it is too large. The rule picks it up to `preferred_bytes`.
  void offer(ValueLayout second, std::int64_t bytes, std::int64_t preferred_bytes, Derive derive) {
    if (bytes > FunctionParameters::largest_layout_bytes) return;
    describe_bytes(copies_[1], label, bytes);
    copies_[1].layout = second;
    derive_ = std::move(derive);
    by_rule_ = bytes <= preferred_bytes ? 1 : 0;
  }

  /// Brings the copies up to date after the first layout has changed. They keep their addresses.
  void refresh() {
    for (Copy& copy : copies_) {
      if (copy.built) build(copy);
    }
  }

  const TableRecord* stored_as(Storage storage) const override { return &copy_for(storage.layout); }

  const TableRecord* built_as(Storage storage) const override {
    Copy& copy = copy_for(storage.layout);
    if (!copy.built.load(std::memory_order_acquire)) build_once(copy);
    return &copy;
  }

 private:
  struct Copy final : TableRecord {
    MirroredBytes memory;
    std::atomic<bool> built{false};
  };

  Copy& copy_for(ValueLayout wanted) const {
    if (wanted == copies_[0].layout) return copies_[0];
    return copies_[wanted != ValueLayout::automatic && wanted == copies_[1].layout ? 1 : by_rule_];
  }

  PERCH_COLD void build_once(Copy& copy) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (copy.built) return;
    try {
      build(copy);
    } catch (const std::exception& error) {
      const std::string cause = "there is no memory for the " + std::string(to_string(copy.layout)) + " layout of \"" +
                                label + "\": " + error.what();
      if (&copy == &copies_[by_rule_]) throw OutOfMemory(cause);
      throw UnsupportedLaunch(cause);
    }
  }

  PERCH_COLD void build(Copy& copy) const {
    const bool derived = &copy == &copies_[1];
    if (derived) {
      if (copy.memory.host.data() == nullptr) copy.memory.allocate(label, copy.bytes());
      derive_(host_data, copy.memory.host.data());
    }
    copy.memory.upload();
    if (derived && !is_host<Kokkos::DefaultExecutionSpace>) copy.memory.host = {};
    copy.device_data = copy.memory.device.data();
    copy.built.store(true, std::memory_order_release);
  }

  mutable Copy copies_[2];
  mutable std::mutex mutex_;
  Derive derive_;
  int by_rule_ = 0;
};

/// Names a function in error messages.
inline std::string owner_text(const char* kind, const std::string& label) { return kind + (" \"" + label + "\""); }

}  // namespace perch::detail
