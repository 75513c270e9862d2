# A user's project, which gets Perch in the way that HOW names.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(NOT HOW STREQUAL package-alone)
  find_package(Kokkos REQUIRED)
endif()
if(HOW STREQUAL package)
  find_package(perch 0.1 REQUIRED COMPONENTS study)
elseif(HOW STREQUAL package-alone)
  find_package(perch 0.1 REQUIRED)
elseif(HOW STREQUAL subdirectory)
  add_subdirectory(${PERCH_SOURCE} perch)
else()
  include(FetchContent)
  FetchContent_Declare(perch GIT_REPOSITORY file://${PERCH_SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(perch)
endif()

add_executable(first first.cpp)
target_link_libraries(first PRIVATE perch::perch)

# A study inside a shared library, as in a Python module.
if(HOW STREQUAL package)
  add_library(study SHARED study.cpp)
  target_compile_definitions(study PRIVATE main=run_study)
  target_compile_options(study PRIVATE -O1) # Without, its 33 million items take over a minute.
  target_link_libraries(study PRIVATE perch::study)
  file(WRITE ${PROJECT_BINARY_DIR}/host.cpp "int run_study(int, char**);
                                             int main(int argc, char** argv) { return run_study(argc, argv); }")
  add_executable(host ${PROJECT_BINARY_DIR}/host.cpp)
  target_link_libraries(host PRIVATE study)
endif()
