#include "workloads/contraction/adapter_instances.hpp"

namespace perch::fmm {

template void translate_direct(const app::Space&, const Translator<float>&, const Batch<float>&, const Choice&);
template void translate_direct(const app::Space&, const Translator<double>&, const Batch<double>&, const Choice&);

}  // namespace perch::fmm
