#include <perch/engine/report/files.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include <perch/core/error.hpp>
#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

#include "report/json_file.hpp"

namespace perch::engine {
namespace {

constexpr int results_format = 1;

/// Calls `field(name, member)` for each field that a file may omit, and `field(name, member, true)` for each that it
/// must have. Writing and reading share these lists.
template <class Record, class Visit>
void for_each_field(Record& record, const Visit& field) {
  using T = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<T, Timing>) {
    field("median", record.median, true);
    field("low", record.low, true);
    field("high", record.high, true);
    field("samples", record.samples, true);
  } else if constexpr (std::is_same_v<T, VariantResult>) {
    field("name", record.name, true);
    field("options", record.options);
    field("status", record.status, true);
    field("reason", record.reason);
    field("same_as", record.same_as);
    field("error", record.error);
    field("bytes", record.bytes);
    field("copy_fraction", record.copy_fraction);
    field("seconds", record.seconds);
    field("stopped", record.stopped);
    field("registers", record.registers);
    field("local_bytes", record.local_bytes);
    field("occupancy", record.occupancy);
    field("pass_share", record.pass_share);
    field("setup_seconds", record.setup_seconds);
  } else if constexpr (std::is_same_v<T, AccessPattern>) {
    field("table", record.table);
    field("entries", record.entries);
    field("entry_bytes", record.entry_bytes);
    field("entries_read", record.entries_read);
    field("lookups", record.lookups);
    field("lookups_per_item", record.lookups_per_item);
    field("entries_per_warp", record.entries_per_warp);
    field("lines_per_warp", record.lines_per_warp);
    field("bank_turns", record.bank_turns);
    field("per_item", record.per_item);
    field("pinned", record.pinned);
  } else if constexpr (std::is_same_v<T, CaseResult>) {
    field("name", record.name, true);
    field("group", record.group);
    field("workload", record.workload);
    field("parameters", record.parameters);
    field("swept", record.swept);
    field("items", record.items);
    field("item_name", record.item_name);
    field("best", record.best);
    field("ties", record.ties);
    field("bottleneck", record.bottleneck);
    field("verdict", record.verdict);
    field("cache", record.cache);
    field("twin_seconds", record.twin_seconds);
    field("output", record.output);
    field("variants", record.variants, true);
    field("access", record.access);
    field("energy", record.energy);
    field("notes", record.notes);
    field("busy", record.busy);
  } else if constexpr (std::is_same_v<T, Machine>) {
    field("backend", record.backend);
    field("device", record.device);
    field("threads", record.threads);
    field("kokkos", record.kokkos);
    field("perch", record.perch);
    field("build", record.build);
    field("ranks", record.ranks);
    field("cache_bytes", record.cache_bytes);
    field("copy_gbs", record.copy_gbs);
    field("float_gflops", record.float_gflops);
    field("double_gflops", record.double_gflops);
    field("launch_seconds", record.launch_seconds);
  } else {
    field("machine", record.machine, true);
    field("interrupted", record.interrupted);
    field("cases", record.cases, true);
  }
}

struct Encoder {
  template <class T>
  static Json encode(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;  // NaN and infinities are written as null.
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else {
      Json object = Json::object();
      for_each_field(value, [&](const char* name, const auto& member, bool = false) { object[name] = encode(member); });
      return object;
    }
  }

  static Json encode(const std::optional<Timing>& seconds) { return seconds ? encode(*seconds) : Json(); }
  static Json encode(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
  static Json encode(const Candidate& candidate) { return encode(candidate.parameters); }
  static Json encode(const ParameterValue& value) { return value.name(); }
  static Json encode(const Scalar& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
  }

  template <class T>
  static Json encode(const std::vector<T>& values) {
    Json list = Json::array();
    for (const auto& value : values) list.push_back(encode(value));
    return list;
  }

  template <class T>
  static Json encode(const std::vector<std::pair<std::string, T>>& entries) {
    Json object = Json::object();
    for (const auto& [name, value] : entries) object[name] = encode(value);
    return object;
  }
};

/// Decodes one JSON value, and keeps its path for messages: `cases[2].variants[0].status`.
class Decoder {
 public:
  Decoder(const Json& json, const std::string& file, std::string path)
      : json_(json), file_(file), path_(std::move(path)) {}

  template <class T>
  void decode(T& value) const {
    if constexpr (std::is_integral_v<T>) {
      expect(json_.is_number_unsigned(), "a whole number, 0 or more");
      if (json_.get<std::uint64_t>() > static_cast<std::uint64_t>(std::numeric_limits<T>::max()))
        throw error("too large");
      value = json_.get<T>();
    } else if constexpr (std::is_enum_v<T>) {
      std::string name;
      decode(name);
      const std::vector<std::string> names = names_of(value);
      const auto found = std::find(names.begin(), names.end(), name);
      // A later release may add values to the fields that can be empty.
      expect(found != names.end() || names.front().empty(), "one of " + joined(names));
      value = static_cast<T>(found == names.end() ? 0 : found - names.begin());
    } else {
      expect(json_.is_object(), "an object");
      for_each_field(value, [this](const char* name, auto& member, bool required = false) {
        if (json_.contains(name)) {
          this->field(name).decode(member);
        } else if (required) {
          throw this->error(fmt::format("\"{}\" is missing", name));
        }
      });
    }
  }

  void decode(bool& value) const {
    expect(json_.is_boolean(), "true or false");
    value = json_.get<bool>();
  }

  void decode(double& value) const {
    expect(json_.is_number() || json_.is_null(), "a number");
    value = json_.is_null() ? std::numeric_limits<double>::quiet_NaN() : json_.get<double>();
  }

  void decode(std::string& value) const {
    expect(json_.is_string(), "a string");
    value = json_.get<std::string>();
  }

  void decode(Candidate& candidate) const { decode(candidate.parameters); }

  void decode(ParameterValue& value) const {
    std::string name;
    decode(name);
    value = name;
  }

  void decode(Scalar& value) const {
    expect(json_.is_string() || json_.is_number() || json_.is_null(), "a number or a string");
    const bool huge = json_.is_number_unsigned() && json_.get<std::int64_t>() < 0;
    if (json_.is_string()) {
      decode(value.emplace<std::string>());
    } else if (json_.is_number_integer() && !huge) {
      value = json_.get<std::int64_t>();
    } else {
      decode(value.emplace<double>());
    }
  }

  void decode(std::optional<double>& value) const {
    if (!json_.is_null()) decode(value.emplace());
  }

  void decode(std::optional<Timing>& seconds) const {
    if (json_.is_null()) return;
    Timing& timing = seconds.emplace();
    decode(timing);
    if (timing.median < 0 || timing.low < 0 || timing.high < 0) throw error("a time cannot be negative");
  }

  template <class T>
  void decode(std::vector<T>& values) const {
    expect(json_.is_array(), "a list");
    for (std::size_t i = 0; i < json_.size(); ++i) {
      Decoder(json_[i], file_, fmt::format("{}[{}]", path_, i)).decode(values.emplace_back());
    }
  }

  template <class T>
  void decode(std::vector<std::pair<std::string, T>>& entries) const {
    expect(json_.is_object(), "an object");
    for (const auto& item : json_.items()) field(item.key()).decode(entries.emplace_back(item.key(), T{}).second);
  }

  Decoder field(const std::string& name) const {
    return {json_.at(name), file_, (path_.empty() ? "" : path_ + ".") + printable(name)};
  }

 private:
  Error error(const std::string& cause) const {
    return Error(file_ + ": " + (path_.empty() ? "" : path_ + ": ") + cause);
  }

  void expect(bool holds, const std::string& wanted) const {
    if (holds) return;
    const std::string found = json_.is_structured() ? std::string("an ") + json_.type_name() : json_.dump();
    throw error("expected " + wanted + ", found " + printable(found.substr(0, 60)));
  }

  const Json& json_;
  const std::string& file_;
  std::string path_;
};

}  // namespace

std::string results_json(const Results& results) {
  Json root = {{"format", results_format}};
  root.update(Encoder::encode(results));
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results read_results(const std::filesystem::path& path) {
  const std::string file = path.string();
  const Json root = read_json_file(path);
  if (!root.contains("format")) throw Error(file + ": not a result file of Perch: it has no \"format\"");
  const Decoder decoder(root, file, "");
  int format = 0;
  decoder.field("format").decode(format);
  if (format != results_format) {
    throw Error(file + fmt::format(": format: this Perch reads format {}, not {}{}", results_format, format,
                                   format > results_format ? "; the file needs a newer Perch" : ""));
  }
  Results results;
  decoder.decode(results);
  return results;
}

}  // namespace perch::engine
