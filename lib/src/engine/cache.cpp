#include <perch/engine/cache.hpp>

#include <fcntl.h>
#include <sys/file.h>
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
#include <utility>

#include <perch/engine/atomic_file.hpp>

namespace perch::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cache_magic = "perch-tuning ";
constexpr const char* stale_warning = "holds a stale choice, made for another build; tuning again";
constexpr int cache_format = 1;
constexpr std::size_t max_cache_lines = 4096;
constexpr std::uintmax_t max_cache_bytes = 64 << 20;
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

bool starts_with(std::string_view text, std::string_view prefix) { return text.substr(0, prefix.size()) == prefix; }

struct CacheFile {
  enum class State { valid, damaged, unusable };
  State state = State::valid;
  std::string warning;
  std::vector<std::string> lines = {};  ///< The well-formed entries, oldest first.
};

CacheFile read_cache(const fs::path& path) {
  using State = CacheFile::State;
  std::error_code error;
  if (!fs::exists(path, error)) return {};
  if (!fs::is_regular_file(path, error)) return {State::unusable, "is not a regular file, so choices are not kept"};
  std::ifstream in(path, std::ios::binary);
  if (!in) return {State::unusable, "cannot be read, so choices are not kept"};

  const std::uintmax_t bytes = fs::file_size(path, error);
  if (bytes == 0) return {};
  const std::string damage = "is damaged; what was lost is tuned again";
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
  while (std::getline(in, line)) {
    const bool truncated = in.eof();
    if (!truncated && std::count(line.begin(), line.end(), '\t') == 3) {
      file.lines.push_back(line);
    } else {
      file.state = State::damaged;
      file.warning = damage;
    }
  }
  return file;
}

/// Serialises writers, so that none drops another's line. The lock is on a separate file, because each write replaces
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

/// Keeps the newest lines. It does not wait for the disk: a launch calls it, and lost choices are only tuned again.
void replace_cache(const fs::path& path, const std::vector<std::string>& lines) {
  std::string text = std::string(cache_magic) + std::to_string(cache_format) + '\n';
  for (std::size_t i = lines.size() - std::min(lines.size(), max_cache_lines); i < lines.size(); ++i) {
    text += lines[i] + '\n';
  }
  AtomicFile file(path);
  file.write_at(0, text.data(), static_cast<std::int64_t>(text.size()));
  file.commit(AtomicFile::Sync::no);
}

void warn_on_stderr(const std::string& message) {
  static std::mutex mutex;
  static std::set<std::string> given;
  const std::lock_guard lock(mutex);
  if (given.insert(message).second) std::fprintf(stderr, "perch: warning: %s\n", message.c_str());
}

}  // namespace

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
  const CacheFile file = read_cache(path_);
  if (file.state != CacheFile::State::valid) warn(file.warning);

  const std::string problem = problem_prefix(key);
  const std::string whole = key_prefix(key);
  bool stale = false;
  for (const std::string& line : file.lines) {
    if (starts_with(line, whole)) return line.substr(whole.size());
    stale = stale || starts_with(line, problem);
  }
  if (stale) warn(stale_warning);
  return {};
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
  const auto may_write = [this](const CacheFile& file) {
    if (file.state != CacheFile::State::valid) warn(file.warning);
    return file.state != CacheFile::State::unusable;
  };
  try {
    if (!may_write(read_cache(path_))) return;                        // Checked first, to leave no lock file.
    const fs::path path = fs::weakly_canonical(fs::absolute(path_));  // The lock goes beside a link's target.
    fs::create_directories(path.parent_path());
    const WriteLock lock(path.string() + ".lock", wait ? lock_timeout : std::chrono::milliseconds(0));
    if (lock.busy() && !wait) {
      unwritten_ = std::move(choices);
      return;
    }
    CacheFile file = read_cache(path);
    if (!may_write(file)) return;
    if (file.state == CacheFile::State::damaged) fs::rename(path, path.string() + ".damaged");

    for (const auto& [key, choice, replaces] : choices) {
      const std::string prefix = key_prefix(key);
      const auto is_of_key = [&prefix](const std::string& line) { return starts_with(line, prefix); };
      const auto stored = std::find_if(file.lines.begin(), file.lines.end(), is_of_key);
      if (stored != file.lines.end() && replaces && !replaces(stored->substr(prefix.size()))) continue;
      file.lines.erase(std::remove_if(stored, file.lines.end(), is_of_key), file.lines.end());
      file.lines.push_back(entry_line(key, choice));
    }
    replace_cache(path, file.lines);
  } catch (const std::system_error& error) {
    warn("cannot be written (" + error.code().message() + "), so choices are not kept");
  }
}

}  // namespace perch::engine
