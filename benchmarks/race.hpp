#pragma once

// What the benchmark's kernels share with its main program.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way to run a kernel.
struct Form {
  std::string author;  ///< Such as plain, hand or tuned. scripts/benchmarks/kernels.py makes columns of them.
  std::string placement;
  std::string shape;
  std::function<void()> launch;
};

/// Checks each form's output against the first's, times the forms in rounds, and prints a line of CSV for each. `keep`
/// saves the output; `agrees` compares the output with that copy, then overwrites it. Throws if a form is wrong.
void race(const std::string& kernel, const std::vector<Form>& entered, const std::function<void()>& keep,
          const std::function<bool()>& agrees);

// Each runs at a size that fills a GPU, or else at a small one.
void pair_forces(bool small);
void lattice_step(bool small);
void finite_elements(bool small);
void spline_potential(bool small);
void colour_cube(bool small);
void cipher(bool small);
void equation_of_state(bool small);
void cross_sections(bool small);
void alloy(bool small);
void building(bool small);

}  // namespace bench
