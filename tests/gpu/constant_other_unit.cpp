#include "gpu/constant_kernel.hpp"

void perch::test::sum_in_other_unit(const Space& space, const Table<int>& table, const SlowSum& kernel) {
  parallel_for("sum", detail::Range<Space>(space, 0, kernel.out.size()), table, placement::Constant{}, kernel);
}
