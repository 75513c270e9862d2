#include "workloads/contraction/adapter_instances.hpp"

namespace perch::fmm {

template void translate(const app::Space&, const Translator<float>&, const Batch<float>&);
template void translate(const app::Space&, const Translator<double>&, const Batch<double>&);

}  // namespace perch::fmm
