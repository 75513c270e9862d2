// Usage: bench_kernels [--small] [KERNEL...]. Prints CSV: kernel, author, placement, team shape, seconds.

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <stdexcept>
#include <utility>

#include <perch/core/error.hpp>
#include <perch/tune/tuner.hpp>

#include "race.hpp"

namespace bench {
namespace {

int rounds = 9;

double seconds_of(const Form& form, int launches) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int i = 0; i < launches; ++i) form.launch();
  Kokkos::fence();
  return timer.seconds() / launches;
}

}  // namespace

void race(const std::string& kernel, const std::vector<Form>& entered, const std::function<void()>& keep,
          const std::function<bool()>& agrees) {
  entered.front().launch();
  keep();
  std::vector<Form> forms;
  for (const Form& form : entered) {
    try {
      form.launch();
    } catch (const perch::Error&) {
      continue;  // Its teams need more registers than a multiprocessor has.
    }
    forms.push_back(form);
    if (!agrees()) throw std::runtime_error(kernel + " is wrong in " + form.author + " " + form.placement);
  }

  // A sample is about 2 ms of launches. A form that is four times slower than the baseline gets one sample.
  std::vector<std::vector<double>> samples;
  samples.reserve(forms.size());
  for (const Form& form : forms) samples.push_back({seconds_of(form, 1)});
  const double plain = samples.front().front();
  for (int round = 1; round < rounds; ++round) {
    for (std::size_t i = 0; i < forms.size(); ++i) {
      const double first = samples[i].front();
      if (first < 4 * plain) samples[i].push_back(seconds_of(forms[i], 1 + static_cast<int>(2e-3 / first)));
    }
  }
  for (std::size_t i = 0; i < forms.size(); ++i) {
    std::sort(samples[i].begin(), samples[i].end());
    std::cout << kernel << ',' << forms[i].author << ',' << forms[i].placement << ',' << forms[i].shape << ','
              << samples[i][samples[i].size() / 2] << '\n';
  }
}

}  // namespace bench

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  perch::TunerOptions uncached;
  uncached.use_cache = false;
  perch::default_tuner() = perch::Tuner(uncached);
  const std::vector<std::pair<std::string, void (*)(bool)>> kernels{{"pair_forces", bench::pair_forces},
                                                                    {"lattice_step", bench::lattice_step},
                                                                    {"finite_elements", bench::finite_elements},
                                                                    {"spline_potential", bench::spline_potential},
                                                                    {"colour_cube", bench::colour_cube},
                                                                    {"cipher", bench::cipher},
                                                                    {"equation_of_state", bench::equation_of_state},
                                                                    {"cross_sections", bench::cross_sections},
                                                                    {"alloy", bench::alloy},
                                                                    {"building", bench::building}};
  std::vector<std::string> names(argv + 1, argv + argc);
  const bool small = !names.empty() && names.front() == "--small";
  if (small) {
    names.erase(names.begin());
    bench::rounds = 1;
  }
  std::string known;
  for (const auto& kernel : kernels) known += " " + kernel.first;
  for (const std::string& name : names) {
    if (std::none_of(kernels.begin(), kernels.end(), [&](const auto& kernel) { return kernel.first == name; }))
      throw std::runtime_error(std::string("no kernel ").append(name).append("; there are").append(known));
  }
  for (const auto& [name, run] : kernels) {
    if (names.empty() || std::count(names.begin(), names.end(), name) > 0) run(small);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
