#include "run/variants.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <perch/core/names.hpp>
#include <perch/tune/environment.hpp>

namespace perch::app {
namespace {

/// What the case asks of one axis, with the defaults filled in.
struct AxisPlan {
  std::string name;
  std::vector<std::string> values;  ///< Empty if it is left to the workload.
  bool automatic = false;
};

std::string forced_value(const Axis& axis, const std::string& forced) {
  for (const auto& value : axis.values) {
    if (detail::same_name(value, forced)) return value;
  }
  for (const auto& [alias, value] : axis.aliases) {
    if (detail::same_name(alias, forced)) return value;
  }
  throw InputError("PERCH_PLACEMENT: " + detail::unknown_name("placement", forced, axis.values));
}

AxisPlan plan_axis(const Axis& axis, const Case& deck_case, bool once) {
  const bool is_placement = axis.name == "placement";
  const auto asked = deck_case.axes.find(axis.name);
  const bool left_out = asked == deck_case.axes.end();
  if (left_out && !is_placement) return {axis.name, {}};

  AxisPlan plan{axis.name, axis.values, left_out ? once : asked->second.mode == AxisRequest::Mode::automatic};
  if (!left_out && asked->second.mode == AxisRequest::Mode::listed) {
    // The axis's order, not the deck's, says which is simplest.
    const auto& listed = asked->second.values;
    const auto unlisted = [&](const std::string& value) {
      return std::count(listed.begin(), listed.end(), value) == 0;
    };
    plan.values.erase(std::remove_if(plan.values.begin(), plan.values.end(), unlisted), plan.values.end());
  }
  if (const std::string forced = detail::forced_placement(); is_placement && plan.automatic && !forced.empty()) {
    plan.values = {forced_value(axis, forced)};
  }
  return plan;
}

std::vector<PlannedVariant> multiplied(const std::vector<PlannedVariant>& variants, const AxisPlan& axis,
                                       const Adapter& adapter) {
  std::vector<PlannedVariant> product;
  for (const PlannedVariant& stem : variants) {
    if (axis.values.empty()) {
      const std::string value = adapter.preferred(axis.name, option(stem.options, "placement"));
      product.emplace_back(stem).options.emplace_back(axis.name, value);
    }
    for (const std::string& value : axis.values) {
      PlannedVariant& variant = product.emplace_back(stem);
      if (stem.options.empty() || axis.values.size() > 1) variant.name += (stem.name.empty() ? "" : "/") + value;
      variant.options.emplace_back(axis.name, value);
      variant.automatic = variant.automatic || axis.automatic;
      if (!axis.automatic) variant.fixed.emplace_back(axis.name, value);
    }
  }
  return product;
}

/// "global", or "global with width 4" where more than the placement differs.
std::string canonical_text(const Options& variant, const Options& canonical) {
  std::string text = option(canonical, "placement");
  for (const auto& [axis, value] : canonical) {
    if (axis != "placement" && value != option(variant, axis)) text.append(" with ").append(axis + " ").append(value);
  }
  return text;
}

/// Blames the first axis whose other values would have helped.
InputError nothing_to_run(const Case& deck_case, const PlannedVariant& variant, const Adapter& adapter) {
  const std::string cause = " cannot run: " + variant.support.reason;
  for (const Axis& axis : deck_case.workload->axes()) {
    const auto asked = deck_case.axes.find(axis.name);
    if (asked == deck_case.axes.end()) continue;
    for (const std::string& value : axis.values) {
      if (adapter.support(with_option(variant.options, axis.name, value)).kind != Support::Kind::skipped) {
        return {asked->second.where, axis.name, option(variant.options, axis.name) + cause};
      }
    }
  }
  return {deck_case.where, "placement", variant.name + cause};
}

}  // namespace

std::vector<PlannedVariant> link_duplicates(std::vector<PlannedVariant> variants, const Adapter& adapter) {
  std::map<Options, std::string> runs;  // A canonical form, and the variant that is run for it.
  for (PlannedVariant& variant : variants) {
    variant.support = adapter.support(variant.options);
    variant.same_as.clear();
    if (variant.support.kind == Support::Kind::distinct) runs.emplace(variant.options, variant.name);
  }
  for (PlannedVariant& variant : variants) {
    Support& support = variant.support;
    if (support.kind != Support::Kind::same_as) continue;
    const auto [run, is_first] = runs.emplace(support.canonical, variant.name);
    if (is_first) {
      support.kind = Support::Kind::distinct;
      support.reason = "amounts to " + canonical_text(variant.options, support.canonical) +
                       (support.reason.empty() ? "" : ": " + support.reason);
    } else {
      variant.same_as = run->second;
    }
  }
  return variants;
}

std::vector<PlannedVariant> distinct_variants(const std::vector<PlannedVariant>& variants) {
  std::vector<PlannedVariant> distinct;
  std::copy_if(variants.begin(), variants.end(), std::back_inserter(distinct),
               [](const PlannedVariant& variant) { return variant.support.kind == Support::Kind::distinct; });
  return distinct;
}

std::vector<PlannedVariant> plan_variants(const Case& deck_case, const Adapter& adapter, bool once) {
  std::vector<PlannedVariant> variants(1);
  for (const Axis& axis : deck_case.workload->axes()) {
    variants = multiplied(variants, plan_axis(axis, deck_case, once), adapter);
  }
  variants = link_duplicates(std::move(variants), adapter);
  if (distinct_variants(variants).empty()) throw nothing_to_run(deck_case, variants.front(), adapter);
  return variants;
}

}  // namespace perch::app
