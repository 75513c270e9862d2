#pragma once

// A table without its type, as a launch's plan sees it.

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include <perch/core/storage.hpp>
#include <perch/engine/host.hpp>

namespace perch::detail {

inline constexpr int max_table_rank = 6;

struct TableRecord {
  std::string label;
  int rank = 1;
  std::array<std::int64_t, max_table_rank> extents = {};
  std::int64_t rows = 1;
  std::int64_t columns = 0;
  std::int64_t value_bytes = 0;
  bool per_item = false;
  const void* device_data = nullptr;  ///< Padded to 16 bytes, so that it can be copied in whole words.
  const void* host_data = nullptr;
  std::atomic<std::int64_t> owners = 1;  ///< See TableLink.
  std::uint64_t identity = engine::unique_number();
  std::uint64_t version = 0;  ///< Counts the updates.

  // For the parts of a tabulated function.
  bool is_function = false;
  bool has_guide = false;
  ValueLayout layout = ValueLayout::automatic;  ///< Stays `automatic` for anything but a function's values.

  virtual ~TableRecord() = default;

  /// The record of the copy that a launch with this storage reads. That copy may not have been built yet.
  virtual const TableRecord* stored_as(Storage /*storage*/) const { return this; }

  /// As stored_as, but builds the copy if necessary. Throws UnsupportedLaunch if there is no memory for it.
  virtual const TableRecord* built_as(Storage storage) const { return stored_as(storage); }

  std::int64_t size() const { return rows * columns; }
  std::int64_t bytes() const { return size() * value_bytes; }
};

/// What placements keep with a table between launches, such as a texture object: one object of each type.
class Attachments {
 public:
  /// The first call for a type constructs its object from the arguments.
  template <class T, class... Arguments>
  const T& get(const Arguments&... arguments) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const auto& [type, object] : objects_) {
      if (type == typeid(T)) return *static_cast<const T*>(object.get());
    }
    return *static_cast<const T*>(objects_.emplace_back(typeid(T), std::make_shared<T>(arguments...)).second.get());
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> objects_;
};

}  // namespace perch::detail
