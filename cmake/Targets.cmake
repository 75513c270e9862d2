set(PERCH_MARCH native CACHE STRING "The -march that PERCH_NATIVE uses; name another CPU to build for it")

# GCC copies structs 16 bytes at a time, and a whole-vector load of such a copy then stalls: lookups lose half their speed.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
   AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(perch_wide_moves -mprefer-vector-width=512 -mmove-max=512 -mstore-max=512)
endif()

# Flags for Perch's own targets. They are private, so none reaches a project that uses the library.
function(perch_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()
  # -Wno-psabi: vector types stay within inline functions, so the note on how they are passed does not apply.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-psabi)
  if(PERCH_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(PERCH_NATIVE)
    target_compile_options(${target} PRIVATE -march=${PERCH_MARCH} ${perch_wide_moves})
  endif()
endfunction()

# For code without kernels. Its small files spend most of their time on the same headers, so they compile as one.
function(perch_host_target target optimisation)
  perch_own_target(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND optimisation)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  endif()
endfunction()

# Sets `out` to the sources under the given folders of the current directory.
function(perch_sources out)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# For tests under an MPI launcher: on this machine alone, as any user, and on few cores.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
    ASAN_OPTIONS=detect_leaks=0) # Open MPI does not free all it allocates.
