#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/array.hpp"
#include "model/error.hpp"
#include "model/file_traits.hpp"
#include "model/result.hpp"

namespace perch::app {

class Workload;

using NumberLists = std::vector<std::vector<double>>;
using Value = std::variant<std::int64_t, std::string, ArrayPtr, NumberLists, double>;

struct Setting {
  Value value;
  Location where;
  std::string reading = {};  ///< For an array from a file: its format, type, shape and skipped lines.
  FileTraits traits = {};
};

/// The values that a deck requests for one axis. An omitted axis has no AxisRequest.
struct AxisRequest {
  enum class Mode { listed, all, automatic };
  Mode mode = Mode::listed;
  std::vector<std::string> values;  ///< Spelt as in the VariantAxis; all of them unless `listed`.
  Location where;
};

/// One workload on one set of inputs, with its keys checked against the workload's definitions.
struct Case {
  std::string name;   ///< Unique in the deck. A sweep appends its values: "m2m order=5 precision=float".
  std::string group;  ///< The name without the sweep's values.
  Parameters swept;   ///< The sweep's keys and this case's values of them.
  const Workload* workload = nullptr;
  Location where;
  std::map<std::string, Setting> settings;  ///< The workload's keys that the deck gives.
  std::map<std::string, AxisRequest> axes;
  std::filesystem::path output;  ///< Empty if there is none.
  Location output_where;
  std::uint64_t seed = 1;
  bool has_seed = false;  ///< The deck sets `seed`, which permits generated data.
  MeasureSettings measure;

  /// The value of a key, or null. T is the alternative that the key's kind names.
  template <class T>
  const T* find(const std::string& key) const {
    const auto entry = settings.find(key);
    return entry == settings.end() ? nullptr : &std::get<T>(entry->second.value);
  }

  template <class T>
  T value_or(const std::string& key, T fallback) const {
    const T* value = find<T>(key);
    return value != nullptr ? *value : fallback;
  }

  /// An error at the key's line, or at the case's if the key is missing.
  InputError error(const std::string& key, const std::string& cause) const {
    const auto entry = settings.find(key);
    return {entry == settings.end() ? where : entry->second.where, key, cause};
  }
};

}  // namespace perch::app
