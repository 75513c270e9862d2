#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <perch/engine/descriptor.hpp>

namespace perch::engine {

/// A file that takes its target's place only on commit(). Until then the old file stays whole, whatever happens.
/// A symbolic link is followed, and permissions are kept. A pipe or a device cannot be replaced, so it is written
/// through. Failures are thrown as std::runtime_error; as std::system_error where the errno says it all.
class AtomicFile {
 public:
  enum class Mode {
    exclusive,  ///< The temporary file has no name where the file system allows, so even a kill leaves nothing behind.
    shared,     ///< It has a name, under which other processes can join.
    scratch,    ///< As `shared`, but open to its owner alone and never committed: room for work beside the target.
  };

  /// Whether commit() waits until the file is on the disk. If not, a power cut may leave it incomplete.
  enum class Sync { no, yes };

  explicit AtomicFile(const std::filesystem::path& target, Mode mode = Mode::exclusive);

  /// Joins another process's shared file. That process commits, after this one's flush().
  AtomicFile(std::filesystem::path target, const std::filesystem::path& temporary);

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// The name of a shared file.
  const std::filesystem::path& temporary() const { return temporary_; }

  /// Whether the target is written through. Each write must then start where the last one ended.
  bool is_stream() const { return stream_; }

  /// Claims the disk space now, so that a full disk shows before the work.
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

/// For a thread that is about to end the process: removes the temporary files that have names, and from now on holds up
/// any other thread that would make or commit one. This thread can still write files.
void abandon_atomic_files();

void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// Throws Error if an AtomicFile could not be made there. Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace perch::engine
