#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/fmm/detail/backend/tensor_cores.hpp>
#include <perch/fmm/detail/translate/harmonics.hpp>
#include <perch/fmm/detail/translate/matrices.hpp>
#include <perch/fmm/operator.hpp>
#include <perch/table/table.hpp>

namespace perch::fmm {
namespace detail {

/// A_n^m scale^n, formed in double: 35! overflows a float.
PERCH_INLINE double scaled_a(int n, int m, double scale) {
  double square = 1;
  for (int i = 1; i <= n - m; ++i) square *= i / scale;
  for (int i = 1; i <= n + m; ++i) square *= i / scale;
  return (n % 2 == 0 ? 1 : -1) / sqrt(square);
}

/// The table of translate_direct: A_n^m is at (n, |m|), and its reciprocal at (|m|, n + 1). The factor 16^n keeps it
/// within a float's range, and cancels in every product that the translations use.
template <class T>
struct GenerateA {
  PERCH_INLINE T operator()(int row, int column) const {
    return static_cast<T>(column <= row ? scaled_a(row, column, 16) : 1 / scaled_a(column - 1, row, 16));
  }
};

/// The factored algorithm multiplies degree n by lattice_scale^n, to stay within a float's range.
inline constexpr double lattice_scale = 8;

/// A slot's degree and order, and the factor that converts its coefficient to or from the lattice's form.
template <class T>
struct alignas(2 * sizeof(T)) SlotWeight {
  T weight;
  std::int16_t n;
  std::int16_t m;
};

/// The factor that takes a coefficient to the solid-harmonic form, in which M2M and L2L have no weights.
inline double lattice_weight(Operator op, int n, int m) {
  const double a = scaled_a(n, abs(m), lattice_scale);
  if (op == Operator::m2m) return m < 0 && m % 2 != 0 ? -abs(a) : abs(a);
  if (op == Operator::l2l) return m > 0 && m % 2 != 0 ? -1 / a : 1 / a;
  return 1;
}

template <class T, class Space>
struct TranslatorTables {
  template <class Entry>
  using Array = Kokkos::View<const Entry*, typename Space::memory_space>;

  Table<T, GenerateA<T>> a;
  Array<HarmonicStep<T>> steps = {};
  Array<SlotWeight<T>> weights = {};  ///< For loading a tile, then their reciprocals for storing it.
  Array<T> matrices = {};
  Array<MatrixRun> runs = {};
  Array<double> fragments = {};  ///< The matrices for tensor cores, where those are used.
};

}  // namespace detail

/// The tables of one operator at one order. Make it once; translating with it neither allocates nor fences.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class Translator {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "expansions are of float or double");

 public:
  Translator(const Space& space, Operator op, int order, Symmetry symmetry = Symmetry::none)
      : op_(op), order_(checked(order)), symmetry_(symmetry), tables_{make_a(space, degree())} {
    tables_.steps = detail::upload(space, "perch::fmm::steps", detail::harmonic_steps<T>(degree()));

    std::vector<detail::SlotWeight<T>> weights;
    for (const bool in : {true, false}) {
      for (int slot = 0; slot < coefficient_count(order); ++slot) {
        const auto [n, m] = detail::term_at(slot);
        const double weight = detail::lattice_weight(op, n, m);
        weights.push_back(
            {static_cast<T>(in ? weight : 1 / weight), static_cast<std::int16_t>(n), static_cast<std::int16_t>(m)});
      }
    }
    tables_.weights = detail::upload(space, "perch::fmm::weights", weights);

    if (op != Operator::m2l) return;
    const detail::RotationMatrices rotation = detail::rotation_matrices(order);
    tables_.matrices =
        detail::upload(space, "perch::fmm::matrices", std::vector<T>(rotation.entries.begin(), rotation.entries.end()));
    tables_.runs = detail::upload(space, "perch::fmm::runs", rotation.runs);
    if (detail::has_fast_tensor_cores<Space> && order <= detail::max_fragment_order)
      tables_.fragments = detail::upload(space, "perch::fmm::fragments", detail::rotation_fragments(order));
  }

  Operator op() const { return op_; }
  int order() const { return order_; }
  Symmetry symmetry() const { return symmetry_; }

  /// The highest degree of harmonic that the operator reaches.
  int degree() const { return op_ == Operator::m2l ? 2 * order_ : order_; }

 private:
  friend detail::Internals;

  const detail::TranslatorTables<T, Space>& internals() const { return tables_; }

  static int checked(int order) {
    if (order >= 0 && order <= max_order) return order;
    throw Error("perch::fmm: the order is " + std::to_string(order) + ", but must be 0 to " +
                std::to_string(max_order));
  }

  static Table<T, detail::GenerateA<T>> make_a([[maybe_unused]] const Space& space, int degree) {
    if constexpr (std::is_same_v<Space, Kokkos::DefaultExecutionSpace>) {
      return {space, "A", degree + 1, degree + 2, {}};
    } else {
      return {"A", degree + 1, degree + 2, {}};
    }
  }

  Operator op_;
  int order_;
  Symmetry symmetry_;
  detail::TranslatorTables<T, Space> tables_;
};

}  // namespace perch::fmm
