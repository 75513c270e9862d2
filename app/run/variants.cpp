#include "run/variants.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <perch/engine/environment.hpp>
#include <perch/engine/names.hpp>

#include "arrays/output.hpp"

namespace perch::app {
namespace {

/// The values of one axis for a case, with defaults applied.
struct AxisPlan {
  std::string name;
  std::vector<ParameterValue> values;
  bool automatic = false;
  bool left_to_workload = false;  ///< The axis gets the single value that the workload prefers.
  ParameterValue implied = {};    ///< The value that a candidate leaves out.
};

ParameterValue forced_value(const VariantAxis& axis, std::string forced) {
  for (const auto& [alias, name] : axis.aliases) {
    if (engine::same_name(alias, forced)) forced = name;
  }
  for (const ParameterValue& value : axis.values) {
    if (engine::same_name(value.name(), forced)) return value;
  }
  throw InputError("PERCH_PLACEMENT: " + engine::unknown_name("placement", forced, axis.value_names()));
}

AxisPlan plan_axis(const VariantAxis& axis, const Case& deck_case, bool once) {
  const bool is_placement = axis.name == "placement";
  const auto asked = deck_case.axes.find(axis.name);
  const bool left_out = asked == deck_case.axes.end();
  if (left_out && !is_placement) return {axis.name, axis.values, false, true};

  AxisPlan plan{axis.name, axis.values, left_out ? once : asked->second.mode == AxisRequest::Mode::automatic};
  if (!left_out && asked->second.mode == AxisRequest::Mode::listed) {
    // The axis's order, not the deck's, says which is simplest.
    const auto& listed = asked->second.values;
    const auto unlisted = [&](const ParameterValue& value) {
      return std::count(listed.begin(), listed.end(), value.name()) == 0;
    };
    plan.values.erase(std::remove_if(plan.values.begin(), plan.values.end(), unlisted), plan.values.end());
  }
  const std::string forced = engine::forced_placement(engine::placement_setting(), deck_case.group).value_or("");
  if (is_placement && plan.automatic && !forced.empty()) {
    plan.values = {forced_value(axis, forced)};
  }
  return plan;
}

std::vector<PlannedVariant> multiplied(const std::vector<PlannedVariant>& variants, const AxisPlan& axis,
                                       const Adapter& adapter) {
  std::vector<PlannedVariant> product;
  for (const PlannedVariant& stem : variants) {
    const Candidate& options = stem.description.options;
    if (axis.left_to_workload) {
      const ParameterValue preferred = adapter.preferred(axis.name, options.placement());
      product.emplace_back(stem).description.options =
          options.with(axis.name, preferred.empty() ? axis.values.front() : preferred);
      continue;
    }
    const bool first = options.parameters.empty();
    for (const ParameterValue& value : axis.values) {
      PlannedVariant& variant = product.emplace_back(stem);
      if (!axis.automatic) variant.fixed = stem.fixed.with(axis.name, value);
      if (value == axis.implied) continue;
      if (first || axis.values.size() > 1) variant.description.name += (first ? "" : "/") + value.name();
      variant.description.options = options.with(axis.name, value);
    }
  }
  return product;
}

/// "global", or "global with width 4" where more than the placement differs.
std::string canonical_text(const Candidate& variant, const Candidate& canonical) {
  std::string text = canonical["placement"].name();
  for (const auto& [axis, value] : canonical.parameters) {
    if (axis != "placement" && value != variant[axis]) text.append(" with ").append(axis + " ").append(value.name());
  }
  return text;
}

/// The error for a case with no supported variant. It names the first axis on which another value would work.
InputError nothing_to_run(const Case& deck_case, const VariantResult& variant, const Adapter& adapter) {
  const std::string cause = " cannot run: " + variant.reason;
  for (const VariantAxis& axis : deck_case.workload->axes()) {
    const auto asked = deck_case.axes.find(axis.name);
    if (asked == deck_case.axes.end()) continue;
    for (const ParameterValue& value : axis.values) {
      const bool implied = axis.follows_placement && value == axis.values.front();
      if (adapter.support(variant.options.with(axis.name, implied ? ParameterValue() : value)).status !=
          Status::skipped) {
        return {asked->second.where, axis.name, variant.options[axis.name].name() + cause};
      }
    }
  }
  return {deck_case.where, "placement", variant.name + cause};
}

/// Sets each variant's status, so that equivalent variants run only once.
void link_duplicates(std::vector<PlannedVariant>& variants, const Adapter& adapter) {
  std::map<Candidate, std::string> runs;  // Maps a canonical candidate to the variant that runs for it.
  std::vector<Candidate> canonical;
  for (PlannedVariant& planned : variants) {
    VariantResult& variant = planned.description;
    const VariantSupport support = adapter.support(variant.options);
    variant.status = support.status;
    variant.reason = support.reason;
    planned.reads_table = support.reads_table;
    canonical.push_back(support.canonical);
    if (variant.status == Status::ok) runs.emplace(variant.options, variant.name);
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    VariantResult& variant = variants[i].description;
    if (variant.status != Status::same_as) continue;
    const auto [run, is_first] = runs.emplace(canonical[i], variant.name);
    if (is_first) {
      variant.status = Status::ok;
      variant.reason = "runs as " + canonical_text(variant.options, canonical[i]) +
                       (variant.reason.empty() ? "" : ": " + variant.reason);
    } else {
      variant.same_as = run->second;
    }
  }
}

}  // namespace

PlannedCase plan_case(const Case& deck_case, const Problem& problem, bool once) {
  try {
    check_output_form(deck_case.output, problem.layout().output_dtype, problem.layout().output_shape);
  } catch (const InputError& error) {
    throw InputError(deck_case.output_where, "output", error.what());
  }
  PlannedCase planned{deck_case, problem, problem.adapter(), std::vector<PlannedVariant>(1)};
  const auto placement = deck_case.axes.find("placement");
  const bool named = placement != deck_case.axes.end() && placement->second.mode == AxisRequest::Mode::listed;
  std::vector<std::string> unasked;  // The axes that only follow the placement.
  bool searches = false;
  for (const VariantAxis& axis : deck_case.workload->axes()) {
    AxisPlan plan = plan_axis(axis, deck_case, once);
    if (axis.name == "placement") {
      planned.automatic_placement = plan.automatic;
      searches = !named && plan.values.size() > 1;
    } else if (axis.follows_placement && deck_case.axes.count(axis.name) == 0) {
      if (!searches) continue;
      plan = {axis.name, axis.values, planned.automatic_placement};
      unasked.push_back(axis.name);
    }
    if (axis.follows_placement) plan.implied = axis.values.front();
    planned.automatic = planned.automatic || plan.automatic;
    planned.variants = multiplied(planned.variants, plan, *planned.adapter);
  }
  std::vector<PlannedVariant>& variants = planned.variants;
  link_duplicates(variants, *planned.adapter);
  const auto runs = [](const PlannedVariant& variant) { return variant.description.status == Status::ok; };
  const auto is_idle_extra = [&](const PlannedVariant& variant) {
    const auto varies = [&](const std::string& axis) { return !variant.description.options[axis].empty(); };
    return !runs(variant) && std::any_of(unasked.begin(), unasked.end(), varies);
  };
  variants.erase(std::remove_if(variants.begin(), variants.end(), is_idle_extra), variants.end());
  if (std::none_of(variants.begin(), variants.end(), runs))
    throw nothing_to_run(deck_case, variants.front().description, *planned.adapter);
  return planned;
}

}  // namespace perch::app
