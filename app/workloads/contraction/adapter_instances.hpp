#pragma once

// The translation kernels are compiled once, in files of their own, for the application and its tests.

#include <perch/fmm/direct.hpp>
#include <perch/fmm/list_kernel.hpp>
#include <perch/fmm/translate.hpp>

#include "device/space.hpp"

namespace perch::fmm {

extern template void translate(const app::Space&, const Translator<float>&, const Batch<float>&);
extern template void translate(const app::Space&, const Translator<double>&, const Batch<double>&);
extern template void translate_direct(const app::Space&, const Translator<float>&, const Batch<float>&, const Choice&);
extern template void translate_direct(const app::Space&, const Translator<double>&, const Batch<double>&,
                                      const Choice&);

}  // namespace perch::fmm

namespace perch::detail {

extern template void translate_lists(const app::Space&, const fmm::Translator<float>&, const ListJob<float>&);
extern template void translate_lists(const app::Space&, const fmm::Translator<double>&, const ListJob<double>&);

}  // namespace perch::detail
