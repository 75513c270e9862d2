// Calls every public function that launches a kernel. It is compiled for two instruction sets, and never run.

#include <perch/fmm/direct.hpp>
#include <perch/fmm/fmm.hpp>
#include <perch/fmm/solver.hpp>
#include <perch/fmm/tensor.hpp>
#include <perch/kernels/accumulate/accumulate.hpp>
#include <perch/kernels/args/iterate.hpp>
#include <perch/kernels/byte_stream/sum_fragments.hpp>
#include <perch/kernels/lut/colours.hpp>
#include <perch/kernels/lut/lookup.hpp>
#include <perch/study.hpp>

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <perch/fmm/gemm.hpp>
#endif

namespace perch::test {

using Space = Kokkos::DefaultExecutionSpace;
using Bytes = Kokkos::View<std::uint8_t*>;
using Floats = Kokkos::View<float*>;
constexpr placement::Global global;

struct Permute {
  using placements = Placements<placement::Shuffle>;
  static constexpr bool convergent_lookups = true;
  Pack<std::uint8_t, 64>* bytes;

  template <class Table, class... Sum>
  void operator()(std::int64_t /*i*/, const Table& table, Sum&&... /*sum*/) const {
    *bytes = table(*bytes);
  }
};

void launch(const Table<std::uint8_t>& table, const Permute& kernel, const Tuner& tuner, const Bytes& out, int& sum) {
  parallel_for("for", 1, table, tuner, kernel);
  perch::parallel_reduce("reduce", 1, table, global, kernel, sum);
  perch::parallel_reduce("reduce", 1, table, global, kernel, sum, sum);
  perch::parallel_scan("scan", 1, table, global, kernel, sum);
  support(1, table, Choice("shuffle"), kernel);
  study("for", 1, table, kernel, outputs(out));
  study_reduce("reduce", 1, table, kernel, sum);
  study_scan("scan", 1, table, kernel, sum);
}

void look_up(const Table<std::uint8_t>& table, const Table<std::uint8_t, PerItem>& rows,
             const ColourTable<std::uint8_t>& colours, const Bytes& bytes) {
  lookup(Space(), table, bytes, bytes, placement::Shuffle{});
  lookup(Space(), rows, bytes, bytes, placement::Registers{});
  lookup_palette(Space(), colours, bytes, bytes, global);
  lookup_channels(Space(), colours, bytes, bytes, global);
}

void stream(const Table<float>& table, const Floats& floats, const Table<std::int32_t>& weights,
            const ByteStream<>& bytes, const Kokkos::View<std::int64_t*>& sums) {
  accumulate(Space(), floats, table, global);
  accumulate(Space(), floats, floats);
  iterate(Space(), floats, table, global, {});
  iterate(Space(), floats, table, Passing::scalars, {});
  sum_fragments(Space(), bytes, weights, 1, sums, placement::Shuffle{});
}

void translate(const fmm::Translator<double>& translator, const fmm::Batch<double>& batch, const fmm::ListPlan<>& lists,
               const fmm::RealExpansions<double>& expansions) {
  fmm::m2m(Space(), batch, fmm::Symmetry::real);
  fmm::m2l(Space(), batch, fmm::Symmetry::real);
  fmm::l2l(Space(), batch, fmm::Symmetry::real);
  fmm::translate_direct(Space(), translator, batch, global);
  fmm::TensorPlan<>(Space(), translator, batch).translate(Space(), batch);
#ifdef PERCH_HAS_KOKKOS_KERNELS
  fmm::GemmPlan<double>(Space(), translator, batch).translate(Space(), batch);
#endif
  lists.translate(Space(), translator, expansions, expansions);
}

void solve(const fmm::Recurrence<double>& table, const fmm::Cells<double>& cells, const fmm::Boxes<double>& boxes,
           const fmm::Lists<>& lists, const fmm::RealExpansions<double>& expansions, const fmm::Field<double>& field,
           const Kokkos::View<double*>& numbers, const fmm::Expansions<double>& complex) {
  fmm::p2m(Space(), table, cells, numbers, expansions);
  fmm::p2l(Space(), table, cells, numbers, lists, boxes, expansions);
  fmm::m2p(Space(), table, boxes, expansions, lists, cells, field);
  fmm::m2p(Space(), table, cells, expansions, field);
  fmm::l2p(Space(), table, cells, expansions, field);
  fmm::p2m(Space(), cells, numbers, complex);
  fmm::m2p(Space(), cells, complex, numbers);
  fmm::l2p(Space(), cells, complex, numbers);
  fmm::Solver<double>(Space(), cells.positions, {}).evaluate(Space(), numbers, numbers);
}

}  // namespace perch::test
