find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests take longer to optimise than to run.
set(optimisation -O0)

# One program per folder.
function(perch_test folder)
  perch_sources(sources ${folder})
  if(NOT sources)
    return()
  endif()
  set(target perch_test_${folder})
  add_executable(${target} ${sources})
  perch_host_target(${target} "${optimisation}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib/src)
  target_compile_definitions(${target} PRIVATE PERCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock GTest::gtest)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_PREFIX ${folder}.)
endfunction()

perch_test(tune perch_core GTest::gtest_main)
perch_test(arrays perch_arrays rapidcheck GTest::gtest_main)
perch_test(deck perch_deck GTest::gtest_main)
perch_test(run perch_run GTest::gtest_main)
perch_test(once perch_run)
include(once/mpi.cmake)
include(run/mpi.cmake)
perch_test(inspect perch_run GTest::gtest_main)
perch_test(report perch_model nlohmann_json::nlohmann_json GTest::gtest_main)

perch_test(cli perch_cli GTest::gtest_main)
add_dependencies(perch_test_cli perch_app)
target_compile_definitions(perch_test_cli PRIVATE PERCH_BINARY="$<TARGET_FILE:perch_app>"
                                                  $<$<BOOL:${PERCH_MPI}>:PERCH_MPIEXEC="${MPIEXEC_EXECUTABLE}">)

if(CUDA IN_LIST Kokkos_DEVICES)
  unset(optimisation) # nvcc compiles most of the rest, and objects to a second -O flag.
endif()
add_library(perch_device_main OBJECT device_main.cpp)
perch_own_target(perch_device_main)
target_link_libraries(perch_device_main PUBLIC perch_workloads GTest::gtest)

perch_test(workloads perch_device_main perch_deck perch_run rapidcheck)
perch_test(library perch_device_main perch_with_blas)
perch_test(study perch_device_main perch::study)
perch_test(forms perch_device_main perch::study)
perch_test(documented perch::study perch_with_blas)
perch_test(bounds perch::study)
target_compile_definitions(perch_test_bounds PRIVATE KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
if(CUDA IN_LIST Kokkos_DEVICES)
  perch_test(gpu perch_device_main perch_deck perch_run perch::study)
  set_target_properties(perch_test_gpu PROPERTIES UNITY_BUILD OFF) # One test is about separate translation units.
  if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
    foreach(folder library study forms documented bounds gpu)
      target_compile_options(perch_test_${folder} PRIVATE "SHELL:-Xcompiler -O0")
    endforeach()
  endif()
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME bench.Scripts COMMAND Python3::Interpreter -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/bench)
  set_tests_properties(bench.Scripts PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
endif()

# Units of one program may differ in -march. One build is enough to check that, and the one for packages does.
if(Python3_FOUND AND PERCH_DISPATCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  foreach(isa wide narrow)
    add_library(perch_isa_${isa} OBJECT isa/calls.cpp)
    target_link_libraries(perch_isa_${isa} PRIVATE perch_with_blas perch::study)
    target_compile_options(perch_isa_${isa} PRIVATE -O0 -mavx512vbmi -Wno-psabi)
  endforeach()
  target_compile_options(perch_isa_narrow PRIVATE -U__AVX__ -U__AVX2__ -U__AVX512F__ -U__AVX512VBMI__)
  add_test(NAME isa.UnitsShareNoVectorCode
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/isa/shared_functions.py
                   $<TARGET_OBJECTS:perch_isa_wide> $<TARGET_OBJECTS:perch_isa_narrow>)
endif()
