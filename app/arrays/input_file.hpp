#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <string>

#include <perch/engine/descriptor.hpp>

namespace perch::app {

/// A regular file, held open so that it keeps its content even if an output replaces it. Any thread may read it.
class InputFile {
 public:
  /// Throws InputError.
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

  /// Throws SystemError, also if the file has been written to since it was opened.
  void read(std::int64_t offset, void* out, std::int64_t bytes) const;

  /// The first bytes of the file, at most `max_bytes`.
  std::string start(std::int64_t max_bytes) const;

 private:
  std::string name_;
  std::int64_t size_ = 0;
  std::timespec modified_{};
  std::shared_ptr<const engine::Descriptor> descriptor_;
};

/// Reads the bytes of a file in order, through a buffer.
class ByteCursor {
 public:
  /// `truncated`: the cause that the InputError gives if take() passes the end.
  ByteCursor(const InputFile& file, const char* truncated, std::int64_t offset = 0)
      : file_(file), truncated_(truncated), offset_(offset) {}

  /// The next byte, or -1 at the end.
  int peek() {
    if (offset_ >= block_end_ && !refill()) return -1;
    return static_cast<unsigned char>(block_[block_.size() - (block_end_ - offset_)]);
  }

  int take() {
    const int byte = peek();
    if (byte < 0) fail();
    ++offset_;
    return byte;
  }

  void skip(std::int64_t bytes) { offset_ += bytes; }
  std::int64_t offset() const { return offset_; }
  std::int64_t left() const { return file_.size() - offset_; }

 private:
  bool refill();
  [[noreturn]] void fail() const;

  const InputFile& file_;
  const char* truncated_;
  std::int64_t offset_;
  std::int64_t block_end_ = 0;
  std::string block_;
};

}  // namespace perch::app
