#pragma once

// Finds the kernels that a launch runs, by capturing its CUDA stream.

#include <algorithm>
#include <memory>
#include <vector>

#include <perch/backend/cuda/runtime.hpp>
#include <perch/engine/queue.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

inline engine::KernelInfo describe_kernel(const Kokkos::Cuda& space, const cudaKernelNodeParams& node) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, node.func), "reading a kernel's attributes");
  const auto threads = static_cast<int>(node.blockDim.x * node.blockDim.y * node.blockDim.z);
  int teams = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&teams, node.func, threads, node.sharedMemBytes),
             "reading a kernel's occupancy");
  const char* symbol = "";
#if CUDART_VERSION >= 12030
  check_cuda(cudaFuncGetName(&symbol, node.func), "reading a kernel's name");
#endif
  return {symbol,
          attributes.numRegs,
          static_cast<std::int64_t>(attributes.localSizeBytes),
          static_cast<std::int64_t>(attributes.sharedSizeBytes + node.sharedMemBytes),
          threads,
          static_cast<double>(teams * threads) / space.cuda_device_prop().maxThreadsPerMultiProcessor,
          node.func};
}

/// A fence ends a capture with an error. Kokkos fences around each launch for its tools, and for its bounds checks.
inline bool can_capture(const Kokkos::Cuda& space) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  constexpr bool checks_bounds = true;
#else
  constexpr bool checks_bounds = false;
#endif
  // Kokkos 3 launches on the null stream, which cannot be captured.
  return !checks_bounds && !Kokkos::Tools::profileLibraryLoaded() && space.cuda_stream() != nullptr;
}

/// Captures `launch` into a graph. The capture is ended even if `launch` throws.
inline cudaGraph_t capture(cudaStream_t stream, const engine::Launch& launch) {
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "capturing a launch");
  cudaGraph_t graph = nullptr;
  const auto end = [&] {
    captures_to_inspect = false;
    return cudaStreamEndCapture(stream, &graph);
  };
  captures_to_inspect = true;
  try {
    launch();
  } catch (...) {
    if (end() == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check_cuda(end(), "capturing a launch");
  return graph;
}

/// Empty if the launch cannot be captured.
inline std::vector<engine::KernelInfo> captured_kernels(const Kokkos::Cuda& space, const engine::Launch& launch) {
  if (!can_capture(space)) return {};
  launch();  // Uploads and first-use allocations cannot be captured.
  fence(space, "perch::inspect");
  cudaGraph_t graph = capture(space.cuda_stream(), launch);
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);

  std::size_t count = 0;
  check_cuda(cudaGraphGetNodes(graph, nullptr, &count), "reading a captured launch");
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check_cuda(cudaGraphGetNodes(graph, nodes.data(), &count), "reading a captured launch");
  std::vector<engine::KernelInfo> kernels;
  std::vector<void*> seen;
  for (cudaGraphNode_t node : nodes) {
    cudaKernelNodeParams parameters{};
    if (cudaGraphKernelNodeGetParams(node, &parameters) != cudaSuccess) {
      cudaGetLastError();  // A memset, or a kernel that cuBLAS loaded through the driver.
    } else if (std::count(seen.begin(), seen.end(), parameters.func) == 0) {
      seen.push_back(parameters.func);
      kernels.push_back(describe_kernel(space, parameters));
    }
  }
  return kernels;
}

}  // namespace perch::detail
#endif
