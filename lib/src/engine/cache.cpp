#include <perch/engine/cache.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <string_view>
#include <system_error>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <perch/engine/atomic_file.hpp>
#include <perch/engine/descriptor.hpp>

namespace perch::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cache_magic = "perch-tuning ";
constexpr const char* stale_warning = "holds a stale choice, made for another build; tuning again";
constexpr const char* damage = "is damaged; what was lost is tuned again";
constexpr int cache_format = 1;
constexpr std::size_t max_cache_lines = 32768;
constexpr std::uintmax_t max_cache_bytes = 256 << 20;
constexpr auto lock_timeout = std::chrono::milliseconds(2000);

/// The text with tabs, newlines and backslashes escaped, and with the tab that ends a field.
std::string field(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\t' || c == '\n' || c == '\\') escaped += '\\';
    escaped += c == '\t' ? 't' : c == '\n' ? 'n' : c;
  }
  return escaped + '\t';
}

std::string problem_prefix(const CacheKey& key) { return field(key.problem) + field(key.device); }
std::string key_prefix(const CacheKey& key) { return problem_prefix(key) + field(key.build); }

std::string entry_line(const CacheKey& key, const std::string& choice) {
  std::string line = key_prefix(key) + field(choice);
  line.pop_back();
  return line;
}

/// What tells one state of a file from another.
auto file_state(const std::string& path) {
  struct stat file {};
  ::stat(path.c_str(), &file);
  return std::tuple(file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

}  // namespace

/// The file as it was read.
struct CacheFile {
  enum class State { valid, damaged, unusable };
  State state = State::valid;
  std::string warning;
  bool ends_in_mid_line = false;        ///< It is damaged, unless a writer is appending to it.
  std::vector<std::string> lines = {};  ///< The well-formed entries, oldest first. A key's last one counts.
  std::unordered_map<std::string, std::size_t> line_of_key = {};
  std::unordered_set<std::string> problems = {};  ///< Each with its device.
  decltype(file_state({})) read_at = {};
  std::streamoff bytes = 0;  ///< Up to the end of the last whole line.

  void add(std::string line) {
    const std::size_t choice = line.rfind('\t') + 1;
    line_of_key[line.substr(0, choice)] = lines.size();
    problems.insert(line.substr(0, line.rfind('\t', choice - 2) + 1));
    bytes += static_cast<std::streamoff>(line.size()) + 1;
    lines.push_back(std::move(line));
  }

  std::optional<std::string> choice_for(const CacheKey& key) const {
    const auto found = line_of_key.find(key_prefix(key));
    if (found == line_of_key.end()) return {};
    return lines[found->second].substr(found->first.size());
  }
};

namespace {

void read_lines(std::istream& in, CacheFile& file) {
  file.ends_in_mid_line = false;
  for (std::string line; std::getline(in, line);) {
    if (in.eof()) {
      file.ends_in_mid_line = true;
    } else if (std::count(line.begin(), line.end(), '\t') == 3) {
      file.add(line);
    } else {
      file.state = CacheFile::State::damaged;
      file.warning = damage;
    }
  }
}

CacheFile read_cache(const fs::path& path) {
  using State = CacheFile::State;
  std::error_code error;
  if (!fs::exists(path, error)) return {};
  if (!fs::is_regular_file(path, error)) return {State::unusable, "is not a regular file, so choices are not kept"};
  std::ifstream in(path, std::ios::binary);
  if (!in) return {State::unusable, "cannot be read, so choices are not kept"};

  const std::uintmax_t bytes = fs::file_size(path, error);
  if (bytes == 0) return {};
  std::string line;
  int format = 0;
  std::string start(cache_magic.size(), '\0');
  if (!in.read(start.data(), static_cast<std::streamsize>(start.size())) || start != cache_magic)
    return {State::unusable, "is some other file, so it is left alone and choices are not kept"};
  if (bytes <= max_cache_bytes && std::getline(in, line))
    std::from_chars(line.data(), line.data() + line.size(), format);
  if (format > cache_format) return {State::unusable, "is from a newer Perch, so it is neither used nor changed"};
  if (format != cache_format) return {State::damaged, damage};

  CacheFile file;
  file.bytes = in.tellg();
  read_lines(in, file);
  return file;
}

/// Reads only what other writers have added. False if the file may have changed in another way.
bool read_appended(const std::string& path, CacheFile& file) {
  if (file.state != CacheFile::State::valid || file.lines.empty()) return false;
  if (std::get<1>(file_state(path)) != std::get<1>(file.read_at)) return false;
  // A new file can get the old one's inode, so the last line must also be in its place.
  std::ifstream in(path, std::ios::binary);
  in.seekg(file.bytes - static_cast<std::streamoff>(file.lines.back().size()) - 1);
  if (std::string last; !std::getline(in, last) || in.eof() || last != file.lines.back() || in.peek() == EOF)
    return false;
  read_lines(in, file);
  return true;
}

/// Serialises writers, so that none drops another's line. The lock is on a separate file, because a write may replace
/// the cache file. On a file system without locks, it always succeeds.
class WriteLock {
 public:
  WriteLock(const std::string& path, std::chrono::milliseconds timeout)
      : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category());
    // Polled, so that a stopped process cannot hang the others.
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!busy_ && ::flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      busy_ = std::chrono::steady_clock::now() >= deadline;
      if (!busy_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;
  ~WriteLock() { ::close(file_); }

  /// Whether another writer still held the lock at the timeout.
  bool busy() const { return busy_; }

 private:
  int file_;
  bool busy_ = false;
};

/// Writes the file anew with each key's last line, or the newest half of those that it may hold. It does not wait for
/// the disk: a launch calls it, and lost choices are only tuned again.
void compact_cache(const fs::path& path, CacheFile& file) {
  std::set<std::size_t> current;
  for (const auto& entry : file.line_of_key) current.insert(entry.second);
  while (current.size() > max_cache_lines / 2) current.erase(current.begin());
  std::string text = std::string(cache_magic) + std::to_string(cache_format) + '\n';
  CacheFile kept;
  kept.bytes = static_cast<std::streamoff>(text.size());
  for (const std::size_t line : current) {
    text += file.lines[line] + '\n';
    kept.add(file.lines[line]);
  }
  AtomicFile replacement(path);
  replacement.write_at(0, text.data(), static_cast<std::int64_t>(text.size()));
  replacement.commit(AtomicFile::Sync::no);
  file = std::move(kept);
}

void append_to_cache(const fs::path& path, const std::string& text) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const ssize_t written = file ? ::write(file.get(), text.data(), text.size()) : -1;
  if (written != static_cast<ssize_t>(text.size()))
    throw std::system_error(written < 0 ? errno : ENOSPC, std::generic_category());
}

void warn_on_stderr(const std::string& message) {
  // Never destroyed: the default tuner may write its cache at exit.
  static auto* const given = new std::pair<std::mutex, std::set<std::string>>;
  const std::lock_guard lock(given->first);
  if (given->second.insert(message).second) std::fprintf(stderr, "perch: warning: %s\n", message.c_str());
}

}  // namespace

CacheFile& TuningCache::contents() {
  if (const auto now = file_state(path_); contents_ == nullptr || contents_->read_at != now) {
    if (contents_ == nullptr || !read_appended(path_, *contents_))
      contents_ = std::make_unique<CacheFile>(read_cache(path_));
    contents_->read_at = now;
  }
  if (contents_->state != CacheFile::State::valid) warn(contents_->warning);
  return *contents_;
}

TuningCache::TuningCache(std::string path, Warn warn)
    : path_(std::move(path)), warn_(warn ? std::move(warn) : Warn(warn_on_stderr)) {}

TuningCache::~TuningCache() {
  if (!unwritten_.empty()) write(true);
}

void TuningCache::warn(const std::string& problem) {
  if (!std::exchange(warned_, true)) warn_("the tuning cache " + path_ + " " + problem);
}

std::optional<std::string> TuningCache::find(const CacheKey& key) {
  if (path_.empty()) return {};
  const CacheFile& file = contents();
  std::optional<std::string> choice = file.choice_for(key);
  if (!choice && file.problems.count(problem_prefix(key)) > 0) warn(stale_warning);
  return choice;
}

std::optional<int> TuningCache::find(const CacheKey& key, const std::vector<std::string>& choices) {
  const std::optional<std::string> stored = find(key);
  for (std::size_t i = 0; stored && i < choices.size(); ++i) {
    if (*stored + '\t' == field(choices[i])) return static_cast<int>(i);
  }
  if (stored) warn(stale_warning);
  return {};
}

void TuningCache::store(const CacheKey& key, const std::string& choice, Replaces replaces) {
  if (path_.empty()) return;
  unwritten_.push_back({key, choice, std::move(replaces)});
  write(false);
}

void TuningCache::write(bool wait) {
  auto choices = std::exchange(unwritten_, {});
  try {
    if (contents().state == CacheFile::State::unusable) return;       // Checked first, to leave no lock file.
    const fs::path path = fs::weakly_canonical(fs::absolute(path_));  // The lock goes beside a link's target.
    fs::create_directories(path.parent_path());
    const WriteLock lock(path.string() + ".lock", wait ? lock_timeout : std::chrono::milliseconds(0));
    if (lock.busy() && !wait) {
      unwritten_ = std::move(choices);
      return;
    }
    CacheFile& file = contents();
    if (file.state == CacheFile::State::unusable) return;
    const bool damaged = file.state == CacheFile::State::damaged || file.ends_in_mid_line;
    if (damaged) {
      warn(damage);
      fs::rename(path, path.string() + ".damaged");
    }
    const bool can_append = !damaged && !file.lines.empty();
    std::string text;
    for (const auto& [key, choice, replaces] : choices) {
      if (const auto stored = file.choice_for(key); stored && replaces && !replaces(*stored)) continue;
      file.add(entry_line(key, choice));
      text += file.lines.back() + '\n';
    }
    // Appending keeps the cost of a choice constant, and compacting at twice the needed length keeps it so on average.
    if (can_append && file.lines.size() < std::min(max_cache_lines, 2 * file.line_of_key.size())) {
      append_to_cache(path, text);
    } else {
      compact_cache(path, file);
    }
    file.read_at = file_state(path_);
  } catch (const std::system_error& error) {
    warn("cannot be written (" + error.code().message() + "), so choices are not kept");
  }
}

}  // namespace perch::engine
