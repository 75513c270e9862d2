#include "device/hardware.hpp"

#include <algorithm>
#include <memory>

#include <perch/backend/device.hpp>
#include <perch/backend/texture.hpp>

namespace perch::app {

#ifdef KOKKOS_ENABLE_CUDA

namespace {

using detail::check_cuda;

KernelInfo describe_kernel(const cudaKernelNodeParams& node) {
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
          static_cast<double>(teams * threads) / Space().cuda_device_prop().maxThreadsPerMultiProcessor};
}

}  // namespace

Parameters backend_limits() {
  return {{"texture texels (longer streams are bound in pieces)", detail::texture_limit() + detail::texture_alignment},
          {"multiprocessors", std::int64_t{Space().cuda_device_prop().multiProcessorCount}}};
}

std::vector<KernelInfo> captured_kernels(const Space& space, const Launch& launch) {
  launch();  // Uploads and first-use allocations cannot be captured.
  detail::fence(space, "perch::app::inspect");
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamBeginCapture(space.cuda_stream(), cudaStreamCaptureModeRelaxed), "capturing a launch");
  launch();
  check_cuda(cudaStreamEndCapture(space.cuda_stream(), &graph), "capturing a launch");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);

  std::size_t count = 0;
  check_cuda(cudaGraphGetNodes(graph, nullptr, &count), "reading a captured launch");
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check_cuda(cudaGraphGetNodes(graph, nodes.data(), &count), "reading a captured launch");
  std::vector<KernelInfo> kernels;
  std::vector<void*> seen;
  for (cudaGraphNode_t node : nodes) {
    cudaKernelNodeParams parameters{};
    if (cudaGraphKernelNodeGetParams(node, &parameters) != cudaSuccess) {
      cudaGetLastError();  // A memset, or a kernel that cuBLAS loaded through the driver.
    } else if (std::count(seen.begin(), seen.end(), parameters.func) == 0) {
      seen.push_back(parameters.func);
      kernels.push_back(describe_kernel(parameters));
    }
  }
  return kernels;
}

int device_count() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  throw SystemError(std::string("this build of perch needs an NVIDIA GPU: ") + cudaGetErrorString(status));
}

#else

Parameters backend_limits() { return {}; }

std::vector<KernelInfo> captured_kernels(const Space& /*space*/, const Launch& /*launch*/) { return {}; }

int device_count() { return 1; }

#endif

}  // namespace perch::app
