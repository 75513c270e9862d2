#include <perch/fmm/detail/translate/matrices.hpp>

#include <cstdlib>

namespace perch::fmm::detail {
namespace {

template <class Entry>
void add_run(RotationMatrices& matrices, int first, int step, int size, const Entry& entry) {
  matrices.runs.push_back({static_cast<std::int32_t>(matrices.entries.size()), static_cast<std::int16_t>(first),
                           static_cast<std::int8_t>(step), static_cast<std::int8_t>(size)});
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) matrices.entries.push_back(entry(row, column));
    if (size % 2 == 1) matrices.entries.push_back(0);
  }
}

/// Calls `put(step, block, lane, row, column)` for each entry of a matrix whose inputs and outputs are numbered from
/// `first_in` and `first_out`.
template <class Put>
void scatter(int size, int first_in, int first_out, const Put& put) {
  for (int out = first_out; out < first_out + size; ++out) {
    for (int in = first_in; in < first_in + size; ++in)
      put(in / 4, out / 8, (out % 4 * 2 + out / 4 % 2) * 4 + in % 4, out - first_out, in - first_in);
  }
}

}  // namespace

RotationMatrices rotation_matrices(int order) {
  RotationMatrices matrices;
  for (int n = 0; n <= order; ++n) {
    const std::size_t first = matrices.runs.size();
    for (int c = 0; c < runs_per_degree; ++c) {
      const ParityClass from{c};
      add_run(matrices, n * n + n + from.m(0), from.step(), from.size(n),
              [&](int row, int column) { return swap_entry(n, from, row, column); });
    }
    // Swapping back finds each run holding the other class, and takes that one's matrix.
    for (int c = 0; c < runs_per_degree; ++c) {
      MatrixRun run = matrices.runs[first + c];
      run.matrix = matrices.runs[first + ParityClass{c}.swapped(n).index].matrix;
      matrices.runs.push_back(run);
    }
  }
  for (int m = 0; m <= order; ++m)
    add_run(matrices, m * m + m, 2 * m + 2, order + 1 - m,
            [&](int row, int column) { return axial_entry(m, row, column); });
  return matrices;
}

std::vector<double> rotation_fragments(int order) {
  std::vector<double> fragments(axial_fragment_at(order, order + 1, 0, 0, 0));
  for (int n = 0; n <= order; ++n) {
    for (int c = 0; c < runs_per_degree; ++c) {
      const ParityClass from{c};
      scatter(from.size(n), std::abs(from.m(0)) / 2, std::abs(from.swapped(n).m(0)) / 2,
              [&](int step, int block, int lane, int row, int column) {
                fragments[swap_fragment_at(n, c, step, block, lane)] = swap_entry(n, from, row, column);
              });
    }
  }
  for (int m = 0; m <= order; ++m) {
    scatter(order + 1 - m, 0, 0, [&](int step, int block, int lane, int row, int column) {
      fragments[axial_fragment_at(order, m, step, block, lane)] = axial_entry(m, row, column);
    });
  }
  return fragments;
}

}  // namespace perch::fmm::detail
