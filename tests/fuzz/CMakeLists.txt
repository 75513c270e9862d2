# The libFuzzer targets: a project of its own, as it needs clang++ and no Kokkos. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.21)
project(perch_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
get_filename_component(root ../.. ABSOLUTE)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp) # 0.7 has no namespace
endif()

include_directories(${root}/app ${root}/lib/include ${root}/lib/src)
add_compile_definitions(_GLIBCXX_ASSERTIONS PERCH_VERSION="fuzz")
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

foreach(folder app/arrays app/deck lib/src/report)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/${folder}/*.cpp)
  get_filename_component(name ${folder} NAME)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
target_sources(arrays PRIVATE ${root}/lib/src/engine/names.cpp ${root}/lib/src/engine/host.cpp ${root}/lib/src/engine/atomic_file.cpp)
include(${root}/cmake/Images.cmake)
target_link_libraries(arrays fmt::fmt perch_images)
target_link_libraries(deck arrays yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
target_link_libraries(report arrays nlohmann_json::nlohmann_json)

function(perch_fuzzer name library)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} ${library})
endfunction()

perch_fuzzer(npy arrays)
perch_fuzzer(text arrays)
perch_fuzzer(c arrays)
perch_fuzzer(fasta arrays)
perch_fuzzer(image arrays)
perch_fuzzer(deck deck)
perch_fuzzer(results report)
