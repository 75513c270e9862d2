#pragma once

#include <perch/core/compat.hpp>

namespace perch::detail {

struct WarpTicket {
  unsigned number = ~0U;
  int lane = 0;
};

/// The lanes of a warp that arrive here together draw one number from `counter`. All but CUDA GPUs get the default.
PERCH_INLINE WarpTicket draw_for_warp([[maybe_unused]] unsigned* counter) {
  WarpTicket ticket;
#ifdef __CUDA_ARCH__
  const unsigned lanes = __activemask();
  const int leader = __ffs(lanes) - 1;
  ticket.lane = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) % warpSize);
  if (ticket.lane == leader) ticket.number = atomicAdd(counter, 1U);
  ticket.number = __shfl_sync(lanes, ticket.number, leader);
#endif
  return ticket;
}

}  // namespace perch::detail
