#include <perch/engine/environment.hpp>

#include <algorithm>
#include <cstdlib>

#include <perch/engine/host.hpp>
#include <perch/engine/names.hpp>
#include <perch/engine/statistics.hpp>

namespace perch::engine {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string placement_setting() { return variable("PERCH_PLACEMENT"); }

std::optional<std::string> forced_placement(std::string_view setting, std::string_view label) {
  const auto trimmed = [](std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    return text.substr(0, text.find_last_not_of(' ') + 1);
  };
  std::optional<std::string_view> for_label;
  std::optional<std::string_view> for_all;
  while (!setting.empty()) {
    const std::string_view entry = trimmed(setting.substr(0, setting.find(',')));
    setting.remove_prefix(std::min(setting.size(), setting.substr(0, setting.find(',')).size() + 1));
    const std::size_t equals = entry.rfind('=');
    if (equals == std::string_view::npos && !entry.empty()) for_all = entry;
    if (equals != std::string_view::npos && trimmed(entry.substr(0, equals)) == label)
      for_label = trimmed(entry.substr(equals + 1));
  }
  const std::optional<std::string_view> name = for_label ? for_label : for_all;
  if (!name) return {};
  return std::string(same_name(*name, "auto") ? "" : *name);
}

std::string cache_path(bool use_cache, const std::string& file) {
  std::string setting = variable("PERCH_CACHE");
  for (const char* no : {"off", "0", "no", "false", "none"}) {
    if (same_name(setting, no)) return {};
  }
  if (!setting.empty()) return setting;
  if (!use_cache) return {};
  if (!file.empty()) return file;

  std::string folder = variable("XDG_CACHE_HOME");
  if (folder.empty() || folder.front() != '/') {  // The XDG specification has a relative path ignored.
    if (variable("HOME").empty()) return {};
    folder = variable("HOME") + "/.cache";
  }
  return folder + "/perch/tuning.txt";
}

CacheKey cache_key(std::string_view label, const std::string& tables, std::int64_t items, std::string_view kernel,
                   std::string_view device, std::string_view build) {
  return {std::string(label) + "; tables " + tables + "; items " + std::to_string(size_class(items)) + "; kernel " +
              std::string(kernel),
          std::string(device),
          "Perch " PERCH_VERSION "; " + std::string(build) + "; binary " + binary_id(build.data())};
}

}  // namespace perch::engine
