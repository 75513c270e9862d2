#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace perch::engine {

struct CacheKey {
  std::string problem;
  std::string device;
  std::string build;
};

/// The file of tuned choices. Nothing that goes wrong with it is an error: it costs one warning for each object.
/// Safe across processes and objects; one object is for one thread at a time.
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

  /// What is stored for the key.
  std::optional<std::string> find(const CacheKey& key);

  /// The position of the stored choice among `choices`.
  std::optional<int> find(const CacheKey& key, const std::vector<std::string>& choices);

  /// Never waits, since a launch calls it. If another process is writing, the choice goes out with the next one, or
  /// when this object ends. `replaces` is asked then whether what the file holds for the key may go.
  void store(const CacheKey& key, const std::string& choice, Replaces replaces = {});

 private:
  struct Unwritten {
    CacheKey key;
    std::string choice;
    Replaces replaces;
  };

  void write(bool last_chance);
  void warn(const std::string& problem);

  std::string path_;
  Warn warn_;
  std::vector<Unwritten> unwritten_;
  bool warned_ = false;
};

}  // namespace perch::engine
