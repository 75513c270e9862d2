#pragma once

// The translation kernels are compiled once, in files of their own, for the application and its tests.

#include <perch/kernels/fmm/direct.hpp>
#include <perch/kernels/fmm/translate.hpp>

#include "device/kokkos_queue.hpp"

extern template void perch::detail::run_translation(const perch::app::Space&, const perch::fmm::Translator<float>&,
                                                    const perch::detail::Job<float>&);
extern template void perch::detail::run_translation(const perch::app::Space&, const perch::fmm::Translator<double>&,
                                                    const perch::detail::Job<double>&);
extern template void perch::fmm::translate_direct(const perch::app::Space&, const perch::fmm::Translator<float>&,
                                                  const perch::fmm::Batch<float>&, const perch::Choice&);
extern template void perch::fmm::translate_direct(const perch::app::Space&, const perch::fmm::Translator<double>&,
                                                  const perch::fmm::Batch<double>&, const perch::Choice&);
