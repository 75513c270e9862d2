#pragma once

// One evaluation: the upward pass, the translations through the lists, and the downward pass.

#include <cmath>
#include <map>
#include <utility>

#include <perch/fmm/detail/lists/list_kernel.hpp>
#include <perch/fmm/detail/solver/interactions.hpp>
#include <perch/fmm/detail/solver/leaves.hpp>
#include <perch/fmm/particles.hpp>

namespace perch::fmm::detail {

/// The order of a band of M2L. It is above what the band's convergence rate alone needs, since the far bands sum the
/// errors of more translations.
inline int band_order(int order, int band) {
  constexpr double shares[m2l_bands] = {1, 0.725, 0.55};
  return std::min(order, std::max(2, static_cast<int>(std::lround(shares[band] * (order + 1))) - 1));
}

/// The inputs of an evaluation.
template <class Space, class T>
struct Evaluation {
  const Tree<Space, T>& sources;
  const Tree<Space, T>& targets;
  Groups groups;
  const Interactions<Space, T>& lists;
  int order;
  PairSources<T> strengths;
  FarImages<Space, T>* far_images;  ///< Null in open space.

  PairForm form() const { return strengths.form(far_images != nullptr); }
};

/// A row for each box.
template <class T>
struct TreeExpansions {
  const T* multipoles;
  const T* locals;
  int row_size;
};

inline namespace PERCH_ISA {

template <class Space, class T>
class Passes {
 public:
  TreeExpansions<T> run(const Space& space, const Evaluation<Space, T>& evaluation, const FieldOutput& output) {
    const Tree<Space, T>& sources = evaluation.sources;
    const Tree<Space, T>& targets = evaluation.targets;
    const Interactions<Space, T>& lists = evaluation.lists;
    const int order = evaluation.order;
    // Rows are padded to 16 bytes, for vector loads.
    const auto slots = static_cast<int>(round_up(coefficient_count(order), 16 / sizeof(T)));
    T* const multipoles = multipoles_.zeroed(space, std::int64_t{sources.boxes()} * slots);
    T* const locals = locals_.zeroed(space, std::int64_t{targets.boxes()} * slots);
    const TreeView<T> from = sources.view();
    const TreeView<T> to = targets.view();
    const auto with_table = [&](const char* label, const auto& range, const auto& kernel) {
      perch::parallel_for(label, range, Internals::of(recurrence_), placement::Global{}, kernel);
    };
    const auto form = [&](const char* label, FormJob<T, T> job) {
      const auto launch = [&](const auto& kernel) {
        with_table(label, UnevenRange<Space>(space, 0, kernel.items()), kernel);
      };
      if (evaluation.form() != PairForm::dipoles) return with_form_kernel<Space>(job, launch);
      job.points.dipole = {evaluation.strengths.dipoles->moment, 4};
      launch(FormExpansions<Space, T, T, max_order + 1, true>{job});
    };
    const auto translate = [&](Operator op, int own_order, const ListRanges& entries, int first, int last,
                               const ListImages<T>& images = {}) {
      const bool reads_locals = op == Operator::l2l, writes_locals = op != Operator::m2m;
      ListJob<T> job{
          reads_locals ? locals : multipoles, writes_locals ? locals : multipoles, slots, entries, first, last - first};
      if (op != Operator::m2l) job.typical_entries = op == Operator::m2m ? 8 : 1;
      job.from = (reads_locals ? to : from).spheres();
      job.to = (writes_locals ? to : from).spheres();
      job.images = images;
      translate_lists(space, translator(space, op, own_order), job);
    };

    form("perch::fmm::p2m", {from.points(),
                             from.spheres(),
                             {nullptr, nullptr, from.first_child},
                             multipoles,
                             sources.boxes(),
                             order,
                             false,
                             slots});
    for (int level = sources.levels() - 2; level >= 0; --level)
      translate(Operator::m2m, order, {from.first_child}, sources.level_start(level), sources.level_start(level + 1));

    for (int band = m2l_bands - 1; band >= 0; --band) {
      if (lists.has_any(band))
        translate(Operator::m2l, band_order(order, band), lists.ranges(band), 0, targets.boxes(), lists.images());
    }
    if (lists.has_any(by_p2l)) {
      form("perch::fmm::p2l", {from.points(), to.spheres(), lists.ranges(by_p2l), locals, targets.boxes(), order, true,
                               slots, lists.images()});
    }
    PeriodicTerms periodic;
    if (evaluation.far_images != nullptr) {
      periodic = evaluation.far_images->add(space, evaluation.strengths, sources.points(), targets, order, multipoles,
                                            locals, slots);
    }

    for (int level = 1; level < targets.levels(); ++level)
      translate(Operator::l2l, order, {nullptr, to.parent}, targets.level_start(level), targets.level_start(level + 1));
    const auto finish = [&](auto pair_form, auto gradient) {
      using Bounds = PairBounds<decltype(pair_form)::value, T>;
      with_table("perch::fmm::Solver::field",
                 UnevenRange<Space, Bounds>(space, 0, evaluation.groups.count * GroupShape<Space, T>::threads),
                 EvaluateLeaves<Space, T, decltype(gradient)::value, decltype(pair_form)::value>{
                     evaluation.groups.groups,
                     to,
                     from.spheres(),
                     evaluation.strengths,
                     {lists.ranges(by_pairs), lists.images()},
                     lists.ranges(by_m2p),
                     periodic,
                     multipoles,
                     locals,
                     order,
                     slots,
                     output});
    };
    with_pair_form(evaluation.form(), output.gradients.data != nullptr, finish);
    return {multipoles, locals, slots};
  }

 private:
  const Translator<T, Space>& translator(const Space& space, Operator op, int order) {
    return translators_.try_emplace({op, order}, space, op, order, Symmetry::real).first->second;
  }

  Recurrence<T> recurrence_{max_order};
  std::map<std::pair<Operator, int>, Translator<T, Space>> translators_;
  GrowingArray<Space, T> multipoles_{"expansions"}, locals_{"expansions"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
