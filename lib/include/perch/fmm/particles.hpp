#pragma once

// Between charges and expansions: P2M, P2L, M2P and L2P. Expansions may be complex or real; the order follows from the
// length of a row.

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <perch/fmm/detail/particles/particle_kernels.hpp>
#include <perch/launch/parallel.hpp>

namespace perch::fmm {
/// Points sorted into cells, with an expansion about each cell's centre. Cell c has the points from offsets[c] up to
/// offsets[c + 1].
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct Cells {
  typename Vectors<T, Space>::const_type centres;
  Kokkos::View<const std::int64_t*, typename Space::memory_space> offsets;
  typename Vectors<T, Space>::const_type positions;
  LengthUnit<T, Space> unit = {};
};

/// What M2P and L2P add to, for each point.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct Field {
  Kokkos::View<T*, typename Space::memory_space> potentials;
  std::optional<Vectors<T, Space>> gradients = {};
};

/// The table of the harmonics' recurrence, for expansions up to an order. Making it fences.
template <class T>
class Recurrence {
 public:
  explicit Recurrence(int order) : order_(order) {
    detail::require(order >= 0 && order <= max_order, "perch::fmm::Recurrence",
                    "the order must be 0 to " + std::to_string(max_order));
    table_ = {"perch::fmm::recurrence", detail::harmonic_steps<T>(order)};
  }

  int order() const { return order_; }

 private:
  friend detail::Internals;
  const Table<detail::HarmonicStep<T>>& internals() const { return table_; }

  int order_;
  Table<detail::HarmonicStep<T>> table_;
};

namespace detail {

/// A range with dynamic scheduling on a CPU, for work items of unequal cost.
template <class Space, class Bounds = Kokkos::LaunchBounds<>>
using UnevenRange =
    Kokkos::RangePolicy<Space, Bounds, Kokkos::IndexType<std::int64_t>,
                        Kokkos::Schedule<std::conditional_t<is_host<Space>, Kokkos::Dynamic, Kokkos::Static>>>;

inline namespace PERCH_ISA {

/// M2P and L2P. A work item is a vector of one cell's points. Cell c's items start at first[c] / width + c, which
/// leaves at least ceil(points / width) for each cell without a prefix sum.
template <class Space, class T, class Row>
struct EvaluateExpansions {
  static constexpr int width = LanesOf<Space, T>::width;
  Points<T> points;
  std::int64_t cells;
  ListRanges lists;
  Spheres<T> boxes;
  const Row* expansions;
  T* potentials;
  T* gradients;
  int order;
  bool multipole;

  template <class Steps>
  KOKKOS_FUNCTION void operator()(std::int64_t item, const Steps& steps) const {
    const auto first_item = [&](std::int64_t cell) { return points.first[cell] / width + cell; };
    const std::int64_t cell = last_not_above(cells, item, first_item);
    const std::int64_t first = points.first[cell] + (item - first_item(cell)) * width;
    const std::int64_t last = points.last[cell];
    if (first < points.first[cell] || first >= last) return;

    const auto at = PointLanes<Space, T>::load(points.position, first, last);
    FieldLanes<Space, T> field{};
    for (std::int64_t entry = lists.begin(cell); entry < lists.end(cell); ++entry) {
      const std::int64_t box = lists.source(entry);
      const Row* row = expansions + box * (order + 1) * (order + 1);
      const auto offset = at.from(boxes, box);
      gradients != nullptr ? add_expansion<true>(field, offset, boxes.unit(box), multipole, row, order, steps)
                           : add_expansion<false>(field, offset, boxes.unit(box), multipole, row, order, steps);
    }
    PERCH_EACH
    for (int lane = 0; lane < width; ++lane) {
      if (first + lane >= last) break;
      potentials[first + lane] += field.potential[lane];
      if (gradients == nullptr) continue;
      gradients[3 * (first + lane)] += field.gradient.x[lane];
      gradients[3 * (first + lane) + 1] += field.gradient.y[lane];
      gradients[3 * (first + lane) + 2] += field.gradient.z[lane];
    }
  }
};

}  // namespace PERCH_ISA

/// Launches a kernel with the recurrence's table in the placement `where`.
template <class T, class Where>
struct WithTable {
  const Recurrence<T>& recurrence;
  Where& where;

  template <class Policy, class Kernel>
  void operator()(const char* name, int order, const Policy& policy, const Kernel& kernel) const {
    require(order <= recurrence.order(), name, "the recurrence is for a lower order than the expansions");
    if constexpr (std::is_same_v<std::decay_t<Where>, Choice>)
      require(where.shape().team_size % 32 == 0, name, "the team size must be a multiple of 32");
    perch::parallel_for(name, policy, Internals::of(recurrence), where, kernel);
  }
};

template <class T, class Where>
WithTable(const Recurrence<T>&, Where&) -> WithTable<T, Where>;

/// Launches a kernel that computes the recurrence's coefficients as it needs them.
template <class T>
struct WithoutTable {
  template <class Kernel>
  struct Body {
    Kernel kernel;
    KOKKOS_FUNCTION void operator()(std::int64_t item) const { kernel(item, WithoutTable()); }
  };

  PERCH_INLINE HarmonicStep<T> operator[](int index) const {
    const Term term = half_term_at(index);
    return harmonic_step<T>(term.n, term.m);
  }

  template <class Policy, class Kernel>
  void operator()(const char* name, int /*order*/, const Policy& policy, const Kernel& kernel) const {
    Kokkos::parallel_for(name, policy, Body<Kernel>{kernel});
  }
};

inline namespace PERCH_ISA {

/// Checks the extents of one operator's arguments, and launches it.
template <class T, class Space>
struct ParticleCall {
  const char* name;
  const Space& space;
  const Cells<T, Space>& cells;
  Boxes<T, Space> boxes = {cells.centres, cells.unit};
  const Lists<Space>* lists = nullptr;

  template <class Charges, class Expansions, class Launcher>
  void form(const Charges& charges, const Expansions& out, bool local, const Launcher& launch) const {
    static_assert(std::is_same_v<typename Charges::non_const_value_type, T>, "charges must have the cells' precision");
    Points<T> sources = points(flat_size<Space>(name, charges));
    sources.charge = {charges.data()};
    const std::int64_t count = boxes.centres.extent(0);
    const FormJob<T, typename Expansions::value_type> job{sources, spheres(),  ranges(count), out.data(),
                                                          count,   order(out), local};
    with_form_kernel<Space>(job, [&](const auto& kernel) {
      launch(name, job.order, UnevenRange<Space>(space, 0, kernel.items()), kernel);
    });
  }

  template <class Expansions, class Launcher>
  void evaluate(const Expansions& expansions, bool multipole, const Field<T, Space>& field,
                const Launcher& launch) const {
    const std::int64_t count = cells.centres.extent(0);
    const std::int64_t size = flat_size<Space>(name, field.potentials);
    require(!field.gradients || flat_size<Space>(name, *field.gradients) == 3 * size, name,
            "there must be a gradient for each potential");
    using Kernel = EvaluateExpansions<Space, T, typename Expansions::non_const_value_type>;
    const Kernel kernel{points(size),
                        count,
                        ranges(count),
                        spheres(),
                        expansions.data(),
                        field.potentials.data(),
                        field.gradients ? field.gradients->data() : nullptr,
                        order(expansions),
                        multipole};
    launch(name, kernel.order, UnevenRange<Space>(space, 0, count == 0 ? 0 : size / Kernel::width + count), kernel);
  }

 private:
  Points<T> points(std::int64_t values) const {
    require(flat_size<Space>(name, cells.offsets) == static_cast<std::int64_t>(cells.centres.extent(0)) + 1, name,
            "there must be one more offset than centres");
    require(3 * values == flat_size<Space>(name, cells.positions), name,
            "there must be a charge or a potential for each position");
    return {{cells.positions.data(), 3}, {}, cells.offsets.data(), cells.offsets.data() + 1};
  }

  Spheres<T> spheres() const {
    const std::int64_t count = flat_size<Space>(name, boxes.centres) / 3;
    require(boxes.unit.rows ? flat_size<Space>(name, *boxes.unit.rows) == count : boxes.unit.value > 0, name,
            "the length unit must be positive, or one for each cell");
    return {{boxes.centres.data(), 3}, {boxes.unit.rows ? boxes.unit.rows->data() : nullptr}, boxes.unit.value};
  }

  ListRanges ranges(std::int64_t targets) const {
    if (lists == nullptr) return {};
    require(flat_size<Space>(name, lists->starts) == targets + 1, name, "there must be one more start than targets");
    return {lists->starts.data(), lists->sources.data()};
  }

  template <class Expansions>
  int order(const Expansions& expansions) const {
    using Number = typename Expansions::non_const_value_type;
    static_assert((std::is_same_v<Number, T> || std::is_same_v<Number, Kokkos::complex<T>>)&&Expansions::rank == 2,
                  "expansions must have a row for each box, in the cells' precision");
    const int found = static_cast<int>(std::lround(std::sqrt(expansions.extent(1)))) - 1;
    require(found >= 0 && found <= max_order && coefficient_count(found) == expansions.extent_int(1), name,
            "a row must have (order + 1)^2 coefficients, for an order up to " + std::to_string(max_order));
    require(flat_size<Space>(name, expansions) / coefficient_count(found) ==
                static_cast<std::int64_t>(boxes.centres.extent(0)),
            name, "there must be an expansion for each centre");
    return found;
  }
};

}  // namespace PERCH_ISA

template <class T, class Space, class Potentials>
Field<T, Space> field_of(const char* name, const Potentials& potentials) {
  static_assert(std::is_same_v<typename Potentials::value_type, T>, "potentials must have the cells' precision");
  return {decltype(Field<T, Space>::potentials)(potentials.data(), flat_size<Space>(name, potentials))};
}

}  // namespace detail

// `where` is the placement of the recurrence's table. The contents of lists and offsets are not checked.

inline namespace PERCH_ISA {

/// Sets each cell's multipole expansion from its charges.
template <class T, class Space, class Charges, class Multipoles, class Where = placement::Global>
void p2m(const Space& space, const Recurrence<T>& recurrence, const Cells<T, Space>& cells, const Charges& charges,
         const Multipoles& multipoles, Where&& where = {}) {
  detail::ParticleCall<T, Space>{"perch::fmm::p2m", space, cells}.form(charges, multipoles, false,
                                                                       detail::WithTable{recurrence, where});
}

/// Adds to each box's local expansion the charges of the cells in its list.
template <class T, class Space, class Charges, class Locals, class Where = placement::Global>
void p2l(const Space& space, const Recurrence<T>& recurrence, const Cells<T, Space>& cells, const Charges& charges,
         const Lists<Space>& lists, const Boxes<T, Space>& boxes, const Locals& locals, Where&& where = {}) {
  detail::ParticleCall<T, Space>{"perch::fmm::p2l", space, cells, boxes, &lists}.form(
      charges, locals, true, detail::WithTable{recurrence, where});
}

/// Adds to the field at each cell's points the multipole expansions of the boxes in its list.
template <class T, class Space, class Multipoles, class Where = placement::Global>
void m2p(const Space& space, const Recurrence<T>& recurrence, const Boxes<T, Space>& boxes,
         const Multipoles& multipoles, const Lists<Space>& lists, const Cells<T, Space>& cells,
         const Field<T, Space>& field, Where&& where = {}) {
  detail::ParticleCall<T, Space>{"perch::fmm::m2p", space, cells, boxes, &lists}.evaluate(
      multipoles, true, field, detail::WithTable{recurrence, where});
}

/// Adds to the field at each cell's points its own multipole expansion.
template <class T, class Space, class Multipoles, class Where = placement::Global>
void m2p(const Space& space, const Recurrence<T>& recurrence, const Cells<T, Space>& cells,
         const Multipoles& multipoles, const Field<T, Space>& field, Where&& where = {}) {
  detail::ParticleCall<T, Space>{"perch::fmm::m2p", space, cells}.evaluate(multipoles, true, field,
                                                                           detail::WithTable{recurrence, where});
}

/// Adds to the field at each cell's points its own local expansion.
template <class T, class Space, class Locals, class Where = placement::Global>
void l2p(const Space& space, const Recurrence<T>& recurrence, const Cells<T, Space>& cells, const Locals& locals,
         const Field<T, Space>& field, Where&& where = {}) {
  detail::ParticleCall<T, Space>{"perch::fmm::l2p", space, cells}.evaluate(locals, false, field,
                                                                           detail::WithTable{recurrence, where});
}

// The overloads without a Recurrence are slower, since they take square roots in their inner loops.

template <class T, class Space, class Charges>
void p2m(const Space& space, const Cells<T, Space>& cells, const Charges& charges, const Expansions<T, Space>& out) {
  detail::ParticleCall<T, Space>{"perch::fmm::p2m", space, cells}.form(charges, out, false, detail::WithoutTable<T>());
}

template <class T, class Space, class Multipoles, class Potentials>
void m2p(const Space& space, const Cells<T, Space>& cells, const Multipoles& multipoles, const Potentials& potentials) {
  const char* name = "perch::fmm::m2p";
  detail::ParticleCall<T, Space>{name, space, cells}.evaluate(
      multipoles, true, detail::field_of<T, Space>(name, potentials), detail::WithoutTable<T>());
}

template <class T, class Space, class Locals, class Potentials>
void l2p(const Space& space, const Cells<T, Space>& cells, const Locals& locals, const Potentials& potentials) {
  const char* name = "perch::fmm::l2p";
  detail::ParticleCall<T, Space>{name, space, cells}.evaluate(
      locals, false, detail::field_of<T, Space>(name, potentials), detail::WithoutTable<T>());
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm
