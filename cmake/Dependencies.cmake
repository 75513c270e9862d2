# Finds Kokkos, unless the calling project already has it, and Kokkos Kernels where it belongs to that Kokkos.
# Settles PERCH_MPI=AUTO.

include(${CMAKE_CURRENT_LIST_DIR}/IgnoreDebianKokkos.cmake)

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Perch needs Kokkos 3.4 or later. Name yours with -DKokkos_ROOT=<prefix>, or run "
                        "scripts/build, which provides one with OpenMP.")
  endif()
  message(STATUS "Perch: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) in ${Kokkos_DIR}")
endif()

# Such a Kokkos leaves it to its users to compile their kernels as CUDA or HIP. Perch's compiled parts hold none.
if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP" AND (PERCH_BUILD_APP OR PERCH_BUILD_EXAMPLES))
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} was built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE, with which "
                      "only Perch's library can be built. Pass -DPERCH_BUILD_APP=OFF -DPERCH_BUILD_EXAMPLES=OFF, or "
                      "name a Kokkos without that option.")
endif()

if(NOT TARGET Kokkos::kokkoskernels AND PROJECT_IS_TOP_LEVEL)
  # Only where the user points or beside Kokkos: one found elsewhere would have been built for another Kokkos.
  find_package(KokkosKernels QUIET HINTS ${Kokkos_DIR}/.. NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH
               NO_CMAKE_PACKAGE_REGISTRY)
  if(NOT KokkosKernels_FOUND)
    message(STATUS "Perch: no Kokkos Kernels, so the gemm and axpy variants will be skipped")
  endif()
endif()

if(PERCH_REQUIRE_BACKEND AND NOT PERCH_REQUIRE_BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "This preset needs a Kokkos with ${PERCH_REQUIRE_BACKEND}, but the one in ${Kokkos_DIR} has "
                      "${Kokkos_DEVICES}. Name another with -DKokkos_ROOT=<prefix> in a fresh build folder.")
endif()

if(PERCH_MPI STREQUAL AUTO)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_FOUND AND MPIEXEC_EXECUTABLE)
    set(PERCH_MPI ON)
  else()
    message(NOTICE "Perch: no MPI, so the application will run as one process")
    set(PERCH_MPI OFF)
  endif()
endif()
