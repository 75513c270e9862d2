#include <perch/tune/environment.hpp>

#include <cstdlib>

#include <perch/core/names.hpp>

namespace perch::detail {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string forced_placement() {
  const std::string name = variable("PERCH_PLACEMENT");
  return same_name(name, "auto") ? "" : name;
}

std::string cache_path(bool use_cache, const std::string& file) {
  const std::string setting = variable("PERCH_CACHE");
  if (!setting.empty()) return same_name(setting, "off") ? "" : setting;
  if (!use_cache) return {};
  if (!file.empty()) return file;

  std::string folder = variable("XDG_CACHE_HOME");
  if (folder.empty() || folder.front() != '/') {  // The XDG specification has a relative path ignored.
    if (variable("HOME").empty()) return {};
    folder = variable("HOME") + "/.cache";
  }
  return folder + "/perch/tuning.txt";
}

}  // namespace perch::detail
