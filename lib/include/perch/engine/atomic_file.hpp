#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <perch/engine/descriptor.hpp>

namespace perch::engine {

/// A temporary file that replaces its target on commit(). Until then the old file stays intact, whatever happens.
/// A symbolic link is followed, and permissions are kept. A pipe or a device cannot be replaced, so it is written
/// through. Failures throw std::system_error, or std::runtime_error in reserve() and when joining.
class AtomicFile {
 public:
  enum class Mode {
    exclusive,  ///< The temporary file has no name where the file system allows, so even a kill leaves nothing behind.
    shared,     ///< The temporary file has a name, so that other processes can join in writing it.
    scratch,    ///< As `shared`, but private to its owner and never committed: work space beside the target.
  };

  /// Whether commit() waits until the file is on the disk. If not, a power cut may leave it incomplete.
  enum class Sync { no, yes };

  explicit AtomicFile(const std::filesystem::path& target, Mode mode = Mode::exclusive);

  /// Joins another process's shared file. That process commits, after this one's flush().
  AtomicFile(std::filesystem::path target, const std::filesystem::path& temporary);

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// The temporary name of a shared file.
  const std::filesystem::path& temporary() const { return temporary_; }

  /// Whether the target is written through. Each write must then start where the last one ended.
  bool is_stream() const { return stream_; }

  /// Allocates the disk space now, so that a full disk is reported before the work.
  void reserve(std::int64_t bytes);

  void write_at(std::int64_t offset, const void* data, std::int64_t bytes);
  void flush();
  void commit(Sync sync = Sync::yes);

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path target_;     ///< As the user spelt it.
  std::filesystem::path resolved_;   ///< With links followed.
  std::filesystem::path temporary_;  ///< Removed with the object; empty if there is no name to remove.
  Descriptor file_;
  bool stream_ = false;
  std::int64_t streamed_ = 0;
};

/// For a thread that is about to end the process: removes the named temporary files, and from now on blocks any other
/// thread that would create or commit one. This thread can still write files.
void abandon_atomic_files();

void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// Throws Error if an AtomicFile could not be made there. Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace perch::engine
