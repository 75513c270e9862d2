#pragma once

// One launch in one placement: whether it can run, and running it.

#include <string>
#include <utility>

#include <perch/launch/choice.hpp>
#include <perch/launch/forms.hpp>
#include <perch/launch/tables.hpp>

namespace perch::detail {

/// Why a launch cannot run; empty if it can. It holds no strings, so that checking costs a launch nothing.
struct Obstacle {
  const char* text = nullptr;
  const std::string* table = nullptr;  ///< The label of the table whose `demand` is too high.
  Demand demand = {};

  explicit operator bool() const { return text != nullptr || table != nullptr; }

  std::string describe() const {
    if (text != nullptr) return text;
    return "table \"" + *table + "\" needs " + std::to_string(demand.amount) + " " + demand.unit + "; the limit is " +
           std::to_string(demand.limit);
  }
};

/// Thrown before anything has run, so a tuner may try something else.
class Refusal : public Error {
 public:
  Refusal(const std::string& label, std::string_view placement, const Obstacle& obstacle)
      : Error("\"" + label + "\" cannot use placement " + std::string(placement) + ": " + obstacle.describe()) {}
};

template <class Form, class Argument>
using UseOf = Use<typename Form::Space, typename Argument::Table, rows_per_item<typename Form::Kernel>,
                  has_convergent_lookups<typename Form::Kernel>>;

/// The placement that `Tag` amounts to for one table.
template <class Form, class Tag, class Argument>
using EffectiveOf = typename Argument::template Placement<Tag>::template Effective<UseOf<Form, Argument>>;

template <class Form, class Tag, class Positions, class... Arguments>
struct NumberedPlan;

template <class Form, class Tag, std::size_t... Position, class... Arguments>
struct NumberedPlan<Form, Tag, std::index_sequence<Position...>, Arguments...> {
  template <class Argument>
  using Placed = EffectiveOf<Form, Tag, Argument>;

  template <bool Large, class Argument>
  using BindingOf =
      typename Placed<Argument>::template Binding<UseOf<Form, Argument>, Large && Placed<Argument>::has_two_sizes>;

  template <bool Large>
  using Tables = BoundTables<Numbered<Position, BoundTable<UseOf<Form, Arguments>, BindingOf<Large, Arguments>>>...>;

  /// Why the tables' types rule the placement out, or null.
  static constexpr const char* refusal() {
    const char* reason = nullptr;
    ((reason = reason != nullptr ? reason : Placed<Arguments>::template refusal<UseOf<Form, Arguments>>()), ...);
    return reason;
  }
  static constexpr bool possible = refusal() == nullptr;

  /// Whether the functor still travels in the 4 KiB of kernel arguments, beside what Kokkos adds. If not, Kokkos would
  /// move it to global memory without a word, and the placement would be another.
  template <bool Large>
  static constexpr bool fits_arguments() {
    constexpr std::size_t room = DeviceTraits<typename Form::Space>::argument_bytes - 192;
    constexpr bool by_value = (std::is_same_v<Placed<Arguments>, placement::ByValue> || ...);
    return !by_value || is_host<typename Form::Space> || sizeof(typename Form::Kernel) + sizeof(Tables<Large>) <= room;
  }

  /// Whether the launch is cut into teams whose shape is Perch's to choose.
  static constexpr bool has_shape() {
    if constexpr (possible) {
      return Form::has_shape && Tables<false>::any_setup;
    } else {
      return false;
    }
  }

  static Obstacle check(const Form& form, const TeamShape& shape, Resources& resources, const Arguments&... arguments) {
    if constexpr (!possible) {
      return {refusal()};
    } else {
      resources.device = DeviceTraits<typename Form::Space>::number(form.policy.space());
      resources.team_size = form.team_size(shape);
      resources.scratch_bytes = form.own_scratch();
      Obstacle obstacle;
      const auto add = [&](const Demand& demand, const std::string& table) {
        if (!obstacle && (demand.obstacle != nullptr || demand.amount > demand.limit))
          obstacle = {demand.obstacle, &table, demand};
      };
      (add(Placed<Arguments>::template demand<UseOf<Form, Arguments>>(arguments.table, resources),
           arguments.table.label()),
       ...);
      if (obstacle) return obstacle;
      if (resources.large ? !fits_arguments<true>() : !fits_arguments<false>()) {
        return {
            "the kernel and its tables exceed the 4 KiB of kernel arguments: each table takes 256 bytes, or 3,712 once "
            "any is larger"};
      }
      if (Tables<false>::uses_warp && resources.team_size % warp_size<typename Form::Space> != 0)
        return {"a team must be whole warps"};
      if (has_shape() && resources.team_size > Form::most_threads)
        return {"the team is larger than 1,024 threads or the policy's LaunchBounds"};
      if (Tables<false>::uses_scratch && Form::Emit::scratch_bytes > 0 && !is_host<typename Form::Space> &&
          resources.scratch_bytes + Form::Emit::scratch_bytes >
              DeviceTraits<typename Form::Space>::scratch_bytes(resources.team_size)) {
        return {"the tables leave no scratch for the reduction"};
      }
      return {};
    }
  }

  static void run(const Form& form, const TeamShape& shape, const Arguments&... arguments) {
    Resources resources;
    if (const Obstacle obstacle = check(form, shape, resources, arguments...)) {
      throw Refusal(form.label, Tag::name, obstacle);
    }
    if constexpr (possible) {
      const auto& space = form.policy.space();
      Grants<typename Form::Space> grants{space, resources};
      if constexpr ((Placed<Arguments>::has_two_sizes || ...) && fits_arguments<true>()) {
        if (resources.large) return form.template run<Tables<true>>(grants, shape, arguments.table...);
      }
      if constexpr (fits_arguments<false>()) form.template run<Tables<false>>(grants, shape, arguments.table...);
    }
  }
};

template <class Form, class Tag, class... Arguments>
struct Plan : NumberedPlan<Form, Tag, std::index_sequence_for<Arguments...>, Arguments...> {
  /// Whether `Other` would give the same machine code.
  template <class Other>
  static constexpr bool same_as =
      (std::is_same_v<EffectiveOf<Form, Tag, Arguments>, EffectiveOf<Form, Other, Arguments>> && ...);

  /// The first placement in the list that amounts to this one.
  static std::string_view first_equal() {
    std::string_view name;
    AllPlacements::for_each([&](auto other) {
      if (name.empty() && same_as<decltype(other)>) name = other.name;
    });
    return name.empty() ? Tag::name : name;
  }

  static constexpr bool compiled = PlacementsOf<typename Form::Kernel>::Type::template contains<Tag>;

  static Support support(const Form& form, const TeamShape& shape, const Arguments&... arguments) {
    Resources resources;
    if (const Obstacle obstacle = Plan::check(form, shape, resources, arguments...)) {
      return {Support::Status::skipped, {}, obstacle.describe()};
    }
    if (first_equal() == Tag::name) return {};
    return {Support::Status::same_as, first_equal(), "it is " + std::string(first_equal()) + " here"};
  }
};

inline constexpr const char* not_compiled = "the kernel is not compiled for it: its `placements` list leaves it out";

/// Calls `visitor(Tag{})` for the placement at `index` in the list.
template <class Visitor>
void visit_placement(int index, const Visitor& visitor) {
  int position = 0;
  AllPlacements::for_each([&](auto tag) {
    if (position++ == index) visitor(tag);
  });
}

template <class Form, class... Arguments>
Support support_of(const Form& form, int index, const TeamShape& shape, const Arguments&... arguments) {
  Support support;
  visit_placement(index, [&](auto tag) {
    using Planned = Plan<Form, decltype(tag), Arguments...>;
    support = Planned::support(form, shape, arguments...);
    if (support && !Planned::compiled) support = {Support::Status::skipped, {}, not_compiled};
  });
  return support;
}

template <class Form, class... Arguments>
void run_placement(const Form& form, int index, const TeamShape& shape, const Arguments&... arguments) {
  visit_placement(index, [&](auto tag) {
    using Planned = Plan<Form, decltype(tag), Arguments...>;
    if constexpr (Planned::compiled) {
      Planned::run(form, shape, arguments...);
    } else {
      Resources resources;
      const Obstacle obstacle = Planned::check(form, shape, resources, arguments...);
      throw Refusal(form.label, tag.name, obstacle ? obstacle : Obstacle{not_compiled});
    }
  });
}

}  // namespace perch::detail
