#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <perch/tune/cache.hpp>
#include <perch/tune/search.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// One label's launches of one kernel, table shape and size class, and how far their tuning has come.
struct TuningProblem {
  enum class Source { measured, cached, forced };

  TuningProblem(const TuningKey& key, std::vector<Candidate> listed);

  /// For a key with this problem's label.
  bool matches(const TuningKey& key, std::int64_t key_class) const {
    return key_class == items_class && key.settings == settings &&
           std::equal(tables.begin(), tables.end(), key.tables, key.tables + key.table_count) && key.kernel == kernel &&
           key.device == device && key.build == build;
  }

  /// What was chosen and why, in lines for people.
  std::string explain() const;

  std::string label, kernel, device, build;
  std::vector<TableShape> tables;
  std::optional<std::array<int, 3>> settings;
  std::int64_t items_class;
  CacheKey stored_as;
  std::string title;  ///< In reports.
  std::vector<Candidate> candidates;
  std::vector<std::string> names;  ///< Of the candidates, in the cache and in reports.
  Search search;                   ///< Its times are per item.
  Source source = Source::measured;
};

}  // namespace perch::detail
