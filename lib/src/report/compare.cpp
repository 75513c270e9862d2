#include <perch/engine/report/compare.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include <perch/engine/report/columns.hpp>
#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

#include "report/change.hpp"

namespace perch::engine {
namespace {

/// In the order of Change.
constexpr std::array<const char*, 5> change_names{"same", "faster", "SLOWER", "within noise", "cannot tell"};

template <class T>
struct Matches {
  std::vector<std::pair<const T*, const T*>> both;
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
};

template <class T>
Matches<T> match_by_name(const std::vector<T>& before, const std::vector<T>& after) {
  std::map<std::string, const T*> unmatched;
  for (const T& entry : before) unmatched.emplace(entry.name, &entry);
  Matches<T> matches;
  for (const T& entry : after) {
    if (auto node = unmatched.extract(entry.name)) {
      matches.both.emplace_back(node.mapped(), &entry);
    } else {
      matches.only_after.push_back(entry.name);
    }
  }
  for (const T& entry : before) {
    if (unmatched.count(entry.name) != 0) matches.only_before.push_back(entry.name);
  }
  return matches;
}

template <class T>
void remark_unmatched(const Matches<T>& matches, const std::string& what, Remarks& remarks) {
  for (const auto& name : matches.only_before) remarks.add(what + " only in the old file", name);
  for (const auto& name : matches.only_after) remarks.add(what + " only in the new file", name);
}

/// A case that both files hold.
struct CasePair {
  std::string name;
  std::vector<std::string> timed;  ///< The names of the variants timed in both, in TimePair order.
  Remarks remarks;
  int broken = 0;
};

CasePair pair_case(const CaseResult& before, const CaseResult& after, double drift, std::vector<TimePair>& times) {
  CasePair pair;
  pair.name = after.name;
  const auto variants = match_by_name(before.variants, after.variants);
  for (const auto& [was, is] : variants.both) {
    const Timing* old_time = timing_of(*was);
    const Timing* new_time = timing_of(*is);
    if (old_time != nullptr && new_time != nullptr) {
      pair.timed.push_back(is->name);
      times.push_back({*old_time, *new_time, was->stopped == Stop::dropped || is->stopped == Stop::dropped, drift,
                       before.busy > 0, after.busy > 0});
    } else if (is->status == Status::failed && (was->status == Status::ok || was->status == Status::same_as)) {
      pair.remarks.add("NOW FAILS", is->name, is->reason);
      ++pair.broken;
    } else if (was->status != is->status) {
      pair.remarks.add("Was " + name_of(was->status) + ", now " + name_of(is->status), is->name, is->reason);
    } else if (is->status == Status::failed) {
      pair.remarks.add("Still fails", is->name, is->reason);
    } else if (is->status == Status::ok) {
      pair.remarks.add("Not timed in both", is->name);
    }
  }
  remark_unmatched(variants, "Variants", pair.remarks);
  if (before.best != after.best && !before.best.empty() && !after.best.empty()) {
    pair.remarks.add("Now recommended", after.best, "was " + before.best);
  }
  return pair;
}

TextRow change_row(const std::string& name, const TimePair& times, Change change) {
  const double share = times.after.median / times.before.median - 1;
  return {"  " + name, duration_text(times.before.median), duration_text(times.after.median),
          (share < 0 ? "" : "+") + percent_text(share), change_names[static_cast<std::size_t>(change)]};
}

bool same_work(const CaseResult& before, const CaseResult& after) {
  // A sweep's key can repeat a workload's parameter, and a file keeps only the last of the two.
  const auto sorted = [](const Parameters& parameters) {
    return std::map<std::string, Scalar>(parameters.rbegin(), parameters.rend());
  };
  const bool items_differ = before.items > 0 && after.items > 0 && before.items != after.items;
  return before.workload == after.workload && sorted(before.parameters) == sorted(after.parameters) && !items_differ;
}

std::string remarks_text(const Remarks& remarks, std::size_t indent) {
  std::string text;
  for (const auto& line : remarks.lines()) text += wrapped(line, indent, 2);
  return text;
}

}  // namespace

Comparison compare(const Results& before, const Results& after, double threshold) {
  Comparison comparison;
  const auto warn = [&comparison](const std::string& text) { comparison.warnings.push_back(printable(text)); };
  const bool one_machine = machine_name(before.machine) == machine_name(after.machine);
  if (!one_machine) {
    warn("the machines differ: " + machine_name(before.machine) + " and " + machine_name(after.machine));
  }
  if (before.interrupted || after.interrupted) warn("a run was interrupted, so cases may be missing");

  const auto cases = match_by_name(before.cases, after.cases);
  std::vector<CasePair> pairs;
  std::vector<TimePair> times;
  double most_drift = 0;
  for (const auto& [was, is] : cases.both) {
    if (!same_work(*was, *is)) warn("case \"" + is->name + "\" has different parameters in the two files");
    if (was->busy > 0 || is->busy > 0) {
      warn("the machine was busy during case \"" + is->name + "\"");
    }
    const auto is_cut = [](const VariantResult& variant) { return variant.pass_share < 1; };
    if (was->find(is_cut) != nullptr || is->find(is_cut) != nullptr) {
      warn("case \"" + is->name +
           "\" was cut to fit its budget, so some of its times are scaled up from part of a pass");
    }
    // Between two machines, different ceilings are what is being compared.
    const double drift = one_machine ? ceiling_drift(before.machine, after.machine, was->bottleneck) : 0;
    most_drift = std::max(most_drift, drift);
    pairs.push_back(pair_case(*was, *is, drift, times));
  }
  if (most_drift > threshold) {
    warn("the machine's ceilings moved by up to " + percent_text(most_drift) + " between the runs");
  }

  const std::vector<Change> changes = judge_changes(times, threshold);
  std::size_t next = 0;
  int broken = 0;
  for (const auto& pair : pairs) {
    std::vector<TextRow> rows{{"  variant", "old", "new", "change", ""}};
    for (const auto& name : pair.timed) {
      rows.push_back(change_row(name, times[next], changes[next]));
      ++next;
    }
    comparison.text += wrapped("== " + pair.name, 0, 3);
    if (!pair.timed.empty()) comparison.text += table_text(rows);
    comparison.text += remarks_text(pair.remarks, 2) + "\n";
    broken += pair.broken;
  }
  Remarks unmatched;
  remark_unmatched(cases, "Cases", unmatched);
  comparison.text += remarks_text(unmatched, 0);

  const auto count = [&changes](Change change) { return std::count(changes.begin(), changes.end(), change); };
  comparison.regression = count(Change::slower) > 0 || broken > 0;
  comparison.inconclusive = !comparison.regression && (count(Change::unknown) > 0 || times.empty());
  std::vector<std::string> totals;
  for (const auto& [number, what] : {std::pair<std::ptrdiff_t, const char*>{broken, "now failing"},
                                     {count(Change::slower), "slower"},
                                     {count(Change::unknown), "slower on a slower or busy machine"},
                                     {count(Change::faster), "faster"},
                                     {count(Change::same), "same"},
                                     {count(Change::unclear), "within noise"}}) {
    if (number > 0) totals.push_back(fmt::format("{} {}", number, what));
  }
  comparison.text += wrapped(fmt::format("{} at a threshold of {}: {}.",
                                         comparison.regression     ? "Regression"
                                         : comparison.inconclusive ? "Cannot tell"
                                                                   : "No regression",
                                         percent_text(threshold),
                                         totals.empty() ? "no variant was timed in both files" : joined(totals)));
  return comparison;
}

}  // namespace perch::engine
