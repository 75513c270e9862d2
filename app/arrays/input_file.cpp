#include "arrays/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <system_error>

#include "arrays/errors.hpp"

namespace perch::app {
namespace {

/// Keeps one descriptor for a file, however many cases read it: a process may hold only about a thousand.
std::shared_ptr<const engine::Descriptor> share_descriptor(engine::Descriptor opened, const struct stat& status) {
  static std::mutex mutex;
  static std::map<std::pair<dev_t, ino_t>, std::weak_ptr<const engine::Descriptor>> known;
  const std::lock_guard lock(mutex);
  auto& entry = known[{status.st_dev, status.st_ino}];
  auto shared = entry.lock();
  if (!shared) entry = shared = std::make_shared<const engine::Descriptor>(std::move(opened));
  return shared;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  engine::Descriptor opened(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));  // Never wait for a FIFO.
  struct stat status {};
  if (!opened || fstat(opened.get(), &status) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw error_in(name_, "cannot open: {}", cause);
  }
  if (S_ISDIR(status.st_mode)) throw error_in(name_, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) throw error_in(name_, "is a pipe or a device; save its content to a file first");
  size_ = status.st_size;
  modified_ = status.st_mtim;
  descriptor_ = share_descriptor(std::move(opened), status);
}

void InputFile::read(std::int64_t offset, void* out, std::int64_t bytes) const {
  for (std::int64_t done = 0; done < bytes;) {
    const ssize_t got = pread(descriptor_->get(), static_cast<char*>(out) + done, bytes - done, offset + done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      const std::string cause = got == 0 ? "it has shrunk since it was opened" : std::generic_category().message(errno);
      throw SystemError(name_ + ": cannot read: " + cause);
    }
    done += got;
  }
  // Checked after the read, because a write sets the file's time before it changes any byte.
  struct stat now {};
  if (fstat(descriptor_->get(), &now) == 0 &&
      (now.st_size != size_ || now.st_mtim.tv_sec != modified_.tv_sec || now.st_mtim.tv_nsec != modified_.tv_nsec)) {
    throw SystemError(name_ + ": cannot read: it has changed since it was opened; run again once it is complete");
  }
}

std::string InputFile::start(std::int64_t max_bytes) const {
  std::string bytes(std::min(max_bytes, size_), '\0');
  read(0, bytes.data(), static_cast<std::int64_t>(bytes.size()));
  return bytes;
}

bool ByteCursor::refill() {
  if (left() <= 0) return false;
  block_.resize(std::min<std::int64_t>(1 << 16, left()));
  file_.read(offset_, block_.data(), static_cast<std::int64_t>(block_.size()));
  block_end_ = offset_ + static_cast<std::int64_t>(block_.size());
  return true;
}

void ByteCursor::fail() const { throw error_in(file_.name(), "is truncated: {}", truncated_); }

}  // namespace perch::app
