#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <perch/launch/choice.hpp>
#include <perch/launch/dry_run.hpp>

#include "workloads/adapter_support.hpp"

namespace perch::app {

/// The adapter of a kernel that holds its tables as members. Its variants are the candidates of the launch.
class MemberAdapter : public Adapter {
 public:
  using Run = std::function<void(const Choice&, const Space&, const Chunk&)>;

  /// `call(where, space, chunk)` launches the kernel.
  template <class Call>
  explicit MemberAdapter(const Call& call) : run_(call) {
    call(dry_, Space(), dry_chunk);
  }

  VariantSupport support(const Candidate& variant) const override {
    const std::vector<CheckedCandidate>& all = dry_.candidates();
    const auto any_has = [&](const Candidate& placed, const char* axis) {
      return std::any_of(all.begin(), all.end(), [&](const Candidate& each) {
        return each[axis] == variant[axis] && (placed.parameters.empty() || each["placement"] == placed["placement"]);
      });
    };
    const auto find = [&](const Candidate& wanted) { return std::find(all.begin(), all.end(), wanted); };
    const auto plain = find({{"placement", variant["placement"]}});
    if (plain == all.end()) return {Status::skipped, "the tables are members, which can be only in global or scratch"};

    Candidate canonical = variant;
    std::string reason;
    const auto same = [&](const char* axis, const ParameterValue& value, const std::string& why) {
      if (canonical[axis] == value) return;
      canonical = canonical.with(axis, value);
      reason += (reason.empty() ? "" : "; ") + why;
    };
    if (!plain->support.same_as.empty()) same("placement", all.front()["placement"], plain->support.reason);
    if (!any_has({}, "layout")) same("layout", {}, "the table has that layout already, or cannot have it");
    if (!any_has({}, "search")) same("search", {}, "there are no uneven knots to search");
    if (on_cpu) same("team", {}, "this launch has no team shape to choose");
    const auto found = find(canonical);
    if (found == all.end()) {
      return {Status::skipped, !plain->support            ? plain->support.reason
                               : any_has(variant, "team") ? "the launch does not offer that combination"
                                                          : "the launch does not offer teams of that shape"};
    }
    if (!found->support) return {Status::skipped, found->support.reason};
    return {reason.empty() ? Status::ok : Status::same_as, reason, canonical, false};
  }

  Launch bind(const Candidate& variant, Purpose /*purpose*/, Queue& queue, const Chunk& device) override {
    const Choice choice(variant);
    // A launch of nothing builds the layout, which so counts as set-up.
    run_(choice, space_of(queue), {{device.units.first, 0}, device.inputs, device.output});
    return [this, choice, space = space_of(queue), device] { run_(choice, space, device); };
  }

 private:
  Run run_;
  DryRun dry_;
};

}  // namespace perch::app
