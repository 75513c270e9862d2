#include <perch/engine/atomic_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include <perch/core/error.hpp>

namespace perch::engine {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// The file that a path names, after symbolic links.
struct Destination {
  fs::path path;
  int descriptor = -1;  ///< For a path such as /dev/stdout: the open descriptor that it names.
  bool exists = false;
  struct stat status {};
  int error = 0;  ///< Why it cannot be written, as an errno.

  bool is_stream() const { return descriptor >= 0 || (exists && !S_ISREG(status.st_mode)); }
};

Destination find_destination(const fs::path& target) {
  Destination found{target};
  std::error_code ignored;
  for (int links = 0; links < 40 && fs::is_symlink(found.path, ignored); ++links) {
    if (fs::equivalent(folder_of(found.path), "/proc/self/fd", ignored)) {
      found.descriptor = static_cast<int>(std::strtol(found.path.filename().c_str(), nullptr, 10));
      return found;
    }
    found.path = folder_of(found.path) / fs::read_symlink(found.path, ignored);
  }
  found.exists = stat(found.path.c_str(), &found.status) == 0;
  if (found.exists && S_ISDIR(found.status.st_mode)) {
    found.error = EISDIR;
  } else if ((found.exists ? access(found.path.c_str(), W_OK) != 0 : errno != ENOENT || target.empty()) ||
             (!found.is_stream() && access(folder_of(found.path).c_str(), W_OK | X_OK) != 0)) {
    found.error = errno;
  }
  return found;
}

/// The named temporary files. The mutex is held while one is created, renamed or removed.
struct Temporaries {
  std::recursive_mutex mutex;
  std::set<fs::path> names;
  std::uint64_t next_number = 0;
};

Temporaries& temporaries() {
  static auto* const all = new Temporaries;  // Never destroyed: a static object's destructor may write a file.
  return *all;
}

/// Calls `create` with new hidden names beside the target until one is free. On failure, returns "" and leaves errno.
fs::path create_beside(const fs::path& target, const std::function<bool(const fs::path&)>& create) {
  const std::lock_guard lock(temporaries().mutex);
  for (;;) {
    fs::path name = folder_of(target) / ("." + target.filename().string().substr(0, 128) + ".perch-" +
                                         std::to_string(getpid()) + "-" + std::to_string(temporaries().next_number++));
    if (create(name)) return *temporaries().names.insert(std::move(name)).first;
    if (errno != EEXIST) return {};
  }
}

/// Gives the new file the old one's owner, group, mode and ACL, as far as this user may. It never widens access.
void copy_permissions(const fs::path& old_file, int descriptor) {
  struct stat old {};
  if (stat(old_file.c_str(), &old) != 0) return;
  const bool same_group =
      fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, geteuid(), old.st_gid) == 0;
  constexpr const char* acl_name = "system.posix_acl_access";
  std::string acl(1 << 16, '\0');
  const ssize_t acl_bytes = getxattr(old_file.c_str(), acl_name, acl.data(), acl.size());
  fremovexattr(descriptor, acl_name);  // It may have inherited the folder's.
  const bool same_access =
      same_group && (acl_bytes <= 0 || fsetxattr(descriptor, acl_name, acl.data(), acl_bytes, 0) == 0);
  // If the group or the ACL could not be kept, the group gets only the rights of others.
  fchmod(descriptor, old.st_mode & (same_access ? 0777 : 0707 | (old.st_mode & 07) << 3));
}

std::string write_failure(const fs::path& target, int error) {
  return target.string() + ": cannot write: " + std::generic_category().message(error);
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& target, Mode mode) : target_(target) {
  const Destination destination = find_destination(target);
  if (destination.error != 0) fail(destination.error);
  // A scratch file goes beside the path as given, since a stream resolves to a folder such as /dev.
  resolved_ = mode == Mode::scratch && destination.is_stream() ? target : destination.path;
  stream_ = mode != Mode::scratch && destination.is_stream();
  if (stream_) {
    file_ = Descriptor(destination.descriptor >= 0 ? fcntl(destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                                   : ::open(resolved_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) fail(errno);
    return;
  }
  const mode_t permissions =
      destination.exists || mode == Mode::scratch ? 0600 : 0666;  // commit() copies an old file's.
  if (mode == Mode::exclusive && access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(::open(folder_of(resolved_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions));
    if (file_) return;
  }
  temporary_ = create_beside(resolved_, [&](const fs::path& name) {
    file_ = Descriptor(::open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, permissions));
    return static_cast<bool>(file_);
  });
  if (!file_) fail(errno);
}

AtomicFile::AtomicFile(fs::path target, const fs::path& temporary)
    : target_(std::move(target)), file_(::open(temporary.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (!file_) throw std::runtime_error(write_failure(target_, errno) + "; its folder must be shared by all ranks");
}

AtomicFile::~AtomicFile() {
  if (temporary_.empty()) return;
  const std::lock_guard lock(temporaries().mutex);
  unlink(temporary_.c_str());
  temporaries().names.erase(temporary_);
}

void AtomicFile::fail(int error) const {
  throw std::system_error(error, std::generic_category(), target_.string() + ": cannot write");
}

void AtomicFile::reserve(std::int64_t bytes) {
  if (stream_ || fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, 0, bytes) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
    throw std::runtime_error(write_failure(target_, errno) + " (" + std::to_string(bytes) + " bytes needed)");
  }
}

void AtomicFile::write_at(std::int64_t offset, const void* data, std::int64_t bytes) {
  if (stream_ && offset != streamed_) fail(ESPIPE);
  // Written in pieces, because a process cannot be ended while a write waits for the disk.
  constexpr std::int64_t max_piece = 16 << 20;
  constexpr std::int64_t min_writeback = 256 << 10;
  for (std::int64_t done = 0; done < bytes;) {
    const char* rest = static_cast<const char*>(data) + done;
    const std::int64_t piece = std::min(max_piece, bytes - done);
    const ssize_t put = stream_ ? write(file_.get(), rest, piece) : pwrite(file_.get(), rest, piece, offset + done);
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) fail(errno);
    // Starts the write-back now, so that commit() has little left to wait for.
    if (!stream_ && put >= min_writeback) sync_file_range(file_.get(), offset + done, put, SYNC_FILE_RANGE_WRITE);
    done += put;
  }
  if (stream_) streamed_ += bytes;
}

void AtomicFile::flush() {
  if (!stream_ && fsync(file_.get()) != 0 && errno != EINVAL) fail(errno);
}

void AtomicFile::commit(Sync sync) {
  if (stream_) return;
  copy_permissions(resolved_, file_.get());
  if (sync == Sync::yes) flush();
  std::unique_lock lock(temporaries().mutex);
  if (temporary_.empty()) {
    const std::string unnamed = "/proc/self/fd/" + std::to_string(file_.get());
    temporary_ = create_beside(resolved_, [&](const fs::path& name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (temporary_.empty() || ::rename(temporary_.c_str(), resolved_.c_str()) != 0) fail(errno);
  temporaries().names.erase(std::exchange(temporary_, {}));
  lock.unlock();
  if (sync == Sync::no) return;
  const Descriptor folder(::open(folder_of(resolved_).c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

void abandon_atomic_files() {
  temporaries().mutex.lock();  // Never unlocked.
  for (const fs::path& name : temporaries().names) unlink(name.c_str());
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write_at(0, content.data(), static_cast<std::int64_t>(content.size()));
  file.commit();
}

void check_writable(const fs::path& path) {
  const Destination destination = find_destination(path);
  if (destination.error == ENOENT) {
    throw Error(path.string() + ": cannot write: the folder " + folder_of(destination.path).string() +
                " does not exist");
  }
  if (destination.error != 0) throw Error(write_failure(path, destination.error));
}

}  // namespace perch::engine
