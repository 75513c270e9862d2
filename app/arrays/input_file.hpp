#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <string>

#include "descriptor.hpp"

namespace perch::app {

/// A regular file, held open: it keeps its content even when an output takes its name. Safe to read from any thread.
class InputFile {
 public:
  /// Throws InputError.
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

  /// Throws SystemError, also if the file has been written to since it was opened.
  void read(std::int64_t offset, void* out, std::int64_t bytes) const;

  /// Up to `most` bytes from the beginning.
  std::string start(std::int64_t most) const;

 private:
  std::string name_;
  std::int64_t size_ = 0;
  std::timespec modified_{};
  std::shared_ptr<const detail::Descriptor> descriptor_;
};

}  // namespace perch::app
