#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <perch/engine/atomic_file.hpp>

#include "model/workload.hpp"
#include "run/ranks.hpp"

namespace perch::app {

/// The output of a case, which all ranks fill chunk by chunk. The old file stays until commit().
class OutputWriter {
 public:
  /// Collective. With an empty path, nothing is written.
  OutputWriter(std::filesystem::path path, const WorkLayout& layout, const Ranks& ranks);

  /// Call with this rank's chunks in order, from one thread at a time. May modify `data`.
  void write(Span elements, void* data);

  /// Collective.
  void commit();

 private:
  /// This rank's part of an element that neighbouring chunks may share.
  struct PartialSum {
    std::int64_t index = -1;
    std::int64_t value = 0;
  };

  void put(Span elements, const void* data);
  void put_sums(Span elements, const std::int64_t* sums);
  void write_shared_sums();

  std::filesystem::path path_;
  const WorkLayout& layout_;
  const Ranks& ranks_;
  std::optional<engine::AtomicFile> file_;
  std::int64_t header_bytes_ = 0;
  PartialSum first_;  ///< The first element that was written.
  PartialSum held_;   ///< The last element so far, which is not yet written.
};

}  // namespace perch::app
