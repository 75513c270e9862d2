#pragma once

// A launch under a Tuner: describes the problem, offers the candidates and times the trials.

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <perch/launch/parallel.hpp>
#include <perch/tune/tuner.hpp>

namespace perch::detail {

/// The shapes that are tried for a placement with set-up, after its default.
inline constexpr std::array<TeamShape, 3> other_shapes{{{128, 2}, {256, 16}, {512, 64}}};

template <class Form, class... Arguments>
std::vector<Candidate> list_candidates(const Form& form, std::string_view forced, const Arguments&... arguments) {
  const int only = forced.empty() ? -1 : Internals::of(Choice(forced));
  std::vector<Candidate> candidates;
  std::vector<std::string_view> seen;
  std::string reasons;
  const auto offer = [&](int index, const TeamShape& shape) {
    candidates.push_back(Candidate{index, std::string(AllPlacements::info[index].name), shape});
  };
  int next = 0;
  AllPlacements::for_each([&](auto tag) {
    using Planned = Plan<Form, decltype(tag), Arguments...>;
    const int index = next++;
    if (only >= 0 && index != only) return;
    const Support support = support_of(form, index, TeamShape(), arguments...);
    if (!support) {
      if (Planned::compiled || only >= 0) reasons += "\n  " + std::string(tag.name) + ": " + support.reason;
      return;
    }
    if (std::find(seen.begin(), seen.end(), Planned::first_equal()) != seen.end()) return;
    seen.push_back(Planned::first_equal());
    offer(index, TeamShape());
    for (const TeamShape& shape : other_shapes) {
      if (Planned::has_shape() && support_of(form, index, shape, arguments...)) offer(index, shape);
    }
  });
  if (candidates.empty()) throw Error("\"" + form.label + "\" has no placement that it can use:" + reasons);
  return candidates;
}

/// "1x256x4B,16x8x2B", without allocating. A per-item table's rows follow the number of items, so they are left out.
class TableShapes {
 public:
  template <class... Table>
  explicit TableShapes(const Table&... tables) {
    ((append(Table::per_item ? 1 : tables.rows(), "x"), append(tables.columns(), "x"),
      append(sizeof(typename Table::value_type), "B,")),
     ...);
  }

  /// Adds ",(16 2 0)".
  void add_settings(const std::array<int, 3>& settings) {
    text_[size_++] = '(';
    for (std::size_t i = 0; i < settings.size(); ++i) append(settings[i], i + 1 < settings.size() ? " " : "),");
  }

  std::string_view text() const { return {text_.data(), size_ - 1}; }

 private:
  void append(std::int64_t number, std::string_view suffix) {
    const char* end = std::to_chars(text_.data() + size_, text_.data() + text_.size(), number).ptr;
    size_ = end - text_.data();
    for (const char letter : suffix) text_[size_++] = letter;
  }

  std::array<char, 40 * (most_tables + 1)> text_;
  std::size_t size_ = 0;
};

template <class Space>
const std::string& tuning_device(const Space& space) {
  static const std::string description = std::string(Space::name()) + ", " + device_name(space) + ", " +
                                         std::to_string(Space().concurrency()) + " threads, Kokkos " + kokkos_version();
  return description;
}

template <class Form, class... Arguments>
void run_tuned(const Form& form, Tuner& tuner, const Arguments&... arguments) {
  const auto& space = form.policy.space();
  TableShapes shapes(arguments.table...);
  std::int64_t items = form.items();
  if constexpr (has_tuning_facts<typename Form::Kernel>) {
    const TuningFacts facts = form.kernel.tuning_facts(items);
    items = facts.items;
    shapes.add_settings(facts.settings);
  }
  const TuningKey key{form.label,           typeid(void (*)(Form, Arguments...)).name(),
                      tuning_device(space), build_description,
                      shapes.text(),        items};
  const auto list = [&](std::string_view forced) { return list_candidates(form, forced, arguments...); };
  for (;;) {
    const Trial trial = begin_trial(tuner, key, std::cref(list));
    std::optional<Region> region;
    std::optional<Stopwatch<typename Form::Space>> stopwatch;
    if (trial.timed) {
      region.emplace("perch::Tuner::trial");
      stopwatch.emplace(space).start();
    }
    try {
      run_placement(form, trial.id, trial.shape, arguments...);
    } catch (const Refusal&) {
      if (reject_trial(tuner, trial)) continue;
      throw;
    } catch (const std::runtime_error&) {
      // A GPU kernel cannot throw, so Kokkos refused the launch: most likely too many registers for this team size.
      if (!is_host<typename Form::Space> && reject_trial(tuner, trial)) continue;
      throw;
    }
    if (stopwatch) finish_trial(tuner, trial, stopwatch->stop());
    return;
  }
}

}  // namespace perch::detail
