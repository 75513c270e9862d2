#include "workloads/contraction/adapter_instances.hpp"

namespace perch {

template void detail::run_translation(const app::Space&, const fmm::Translator<float>&, const Job<float>&);
template void detail::run_translation(const app::Space&, const fmm::Translator<double>&, const Job<double>&);

}  // namespace perch
