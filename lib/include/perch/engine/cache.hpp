#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace perch::engine {

struct CacheKey {
  std::string problem;
  std::string device;
  std::string build;
};

struct CacheFile;

/// The file of tuned choices. A problem with it is never an error: each object gives at most one warning.
/// Any number of processes and objects may share the file, but an object is not thread-safe.
class TuningCache {
 public:
  using Warn = std::function<void(const std::string& message)>;
  using Replaces = std::function<bool(const std::string& stored)>;

  /// An empty path turns the cache off. Without `warn`, each distinct warning goes to stderr once in a process.
  explicit TuningCache(std::string path, Warn warn = {});
  TuningCache(const TuningCache&) = delete;
  TuningCache& operator=(const TuningCache&) = delete;
  ~TuningCache();

  const std::string& path() const { return path_; }

  /// The stored choice, escaped as in the file.
  std::optional<std::string> find(const CacheKey& key);

  /// The position of the stored choice among `choices`.
  std::optional<int> find(const CacheKey& key, const std::vector<std::string>& choices);

  /// Never waits for the lock, since a launch calls it: if another process holds it, the next store() or the destructor
  /// writes the choice. If the file then has a choice for the key, `replaces` decides whether to overwrite it.
  void store(const CacheKey& key, const std::string& choice, Replaces replaces = {});

 private:
  struct Unwritten {
    CacheKey key;
    std::string choice;
    Replaces replaces;
  };

  /// The file as it is now. It is read again only if it has changed since this object last read or wrote it.
  CacheFile& contents();
  void write(bool wait);
  void warn(const std::string& problem);

  std::string path_;
  Warn warn_;
  std::vector<Unwritten> unwritten_;
  std::unique_ptr<CacheFile> contents_;
  bool warned_ = false;
};

}  // namespace perch::engine
