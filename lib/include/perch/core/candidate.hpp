#pragma once

// What tuners, studies and decks choose among.

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <perch/core/placement_info.hpp>
#include <perch/core/shape.hpp>
#include <perch/core/storage.hpp>

namespace perch {

namespace detail {

/// The parameters of a launch other than its placement.
struct LaunchSettings {
  TeamShape shape = {};
  int scratch_tables = 0;  ///< If positive, only this many tables, the smallest, go to scratch.
  Storage storage = {};
};

}  // namespace detail

/// The value of one parameter of a candidate, with the name that files and reports give it.
class ParameterValue {
 public:
  ParameterValue() = default;
  ParameterValue(int number) : name_(std::to_string(number)), value_(number) {}
  ParameterValue(const TeamShape& shape) : name_(to_string(shape)), value_(shape) {}
  ParameterValue(const PlacementInfo& placement) : name_(placement.name), value_(placement) {}
  ParameterValue(ValueLayout layout) : ParameterValue(to_string(layout), layout) {}
  ParameterValue(KnotSearch search) : ParameterValue(to_string(search), search) {}

  template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
  ParameterValue(std::string name, Enum value) : name_(std::move(name)), value_(static_cast<int>(value)) {}

  /// A value with only a name, as read from a results file.
  ParameterValue(std::string name) : name_(std::move(name)) {}
  ParameterValue(const char* name) : name_(name) {}

  const std::string& name() const { return name_; }
  bool empty() const { return name_.empty(); }

  template <class T>
  bool holds() const {
    return std::holds_alternative<T>(value_);
  }

  /// Throws std::bad_variant_access if the value has another type.
  template <class T>
  T as() const {
    return static_cast<T>(std::get<std::conditional_t<std::is_enum_v<T>, int, T>>(value_));
  }

  friend bool operator==(const ParameterValue& a, const ParameterValue& b) { return a.name_ == b.name_; }
  friend bool operator!=(const ParameterValue& a, const ParameterValue& b) { return a.name_ != b.name_; }
  friend bool operator<(const ParameterValue& a, const ParameterValue& b) { return a.name_ < b.name_; }

 private:
  std::string name_;
  std::variant<std::monostate, int, TeamShape, PlacementInfo> value_;
};

/// One way to run a kernel: a value for each parameter that changes its speed but not its result. `placement` comes
/// first. `team`, `layout` and `search` are left out where they have their defaults.
struct Candidate {
  using Parameter = std::pair<std::string, ParameterValue>;
  std::vector<Parameter> parameters;

  Candidate() = default;
  Candidate(std::initializer_list<Parameter> list) : parameters(list) {}

  /// Empty if there is no such parameter.
  const ParameterValue& operator[](std::string_view parameter) const;

  /// A copy with one parameter set. An empty value removes the parameter.
  Candidate with(const std::string& parameter, const ParameterValue& value) const;

  PlacementInfo placement() const;
  TeamShape shape() const;

  /// The parameter `tables`: how many tables, smallest first, go to scratch. 0 if absent, meaning all that fit.
  int scratch_tables() const;

  ValueLayout layout() const;
  KnotSearch search() const;
  detail::LaunchSettings settings() const { return {shape(), scratch_tables(), {layout(), search()}}; }

  bool operator==(const Candidate& other) const { return parameters == other.parameters; }
  bool operator!=(const Candidate& other) const { return parameters != other.parameters; }
  bool operator<(const Candidate& other) const { return parameters < other.parameters; }
};

/// The form used in the tuning cache: "scratch team_size=256 items_per_thread=16", "global width=8".
std::string to_string(const Candidate& candidate);

/// Whether a launch can use a placement.
struct Support {
  enum class Status {
    ok,
    same_as,  ///< The launch runs the same code as the placement named in `same_as`.
    skipped   ///< A launch would throw UnsupportedLaunch, with `reason`.
  };
  Status status = Status::ok;
  std::string_view same_as = {};
  std::string reason = {};

  explicit operator bool() const { return status != Status::skipped; }
};

/// A candidate that has been checked against one launch.
struct CheckedCandidate : Candidate {
  Support support = {};
  int kernel = 0;           ///< The position of its placement among the launch's kernels.
  bool replayable = true;   ///< PlacementInfo::replayable holds for every table's effective placement.
  std::string tables = {};  ///< Says where the tables are, if any may spill or is a tabulated function.
};

}  // namespace perch
