# What is no template needs no Kokkos, so a host compiler builds it even where nvcc builds the rest.
find_package(Threads REQUIRED)
perch_sources(sources src)
add_library(perch_core STATIC ${sources})
perch_host_target(perch_core -O2)
set_target_properties(perch_core PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME core)
target_include_directories(perch_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(perch_core PRIVATE PERCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(perch_core PRIVATE Threads::Threads)

add_library(perch INTERFACE)
add_library(perch::perch ALIAS perch)
target_link_libraries(perch INTERFACE perch_core Kokkos::kokkos)
