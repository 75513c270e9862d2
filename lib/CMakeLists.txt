# What is no template needs no Kokkos, so a host compiler builds it even where nvcc builds the rest.
function(perch_compiled_part name optimisation)
  add_library(perch_${name} STATIC ${ARGN})
  perch_host_target(perch_${name} ${optimisation})
  set_target_properties(perch_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_include_directories(perch_${name} PRIVATE src)
endfunction()

find_package(Threads REQUIRED)
perch_sources(sources src/engine src/function src/launch src/tune src/fmm)
perch_compiled_part(core -O2 ${sources})
target_include_directories(perch_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(perch_core PRIVATE PERCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(perch_core PRIVATE Threads::Threads)

add_library(perch INTERFACE)
add_library(perch::perch ALIAS perch)
target_link_libraries(perch INTERFACE perch_core Kokkos::kokkos)

# perch::study takes only the headers of fmt and JSON, so that its users need neither.
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
if(NOT TARGET fmt::fmt-header-only OR NOT TARGET nlohmann_json::nlohmann_json)
  message(NOTICE "Perch: there is no perch::study, which needs fmt and nlohmann_json (libfmt-dev, nlohmann-json3-dev)")
  return()
endif()
perch_sources(sources src/experiment src/report src/inspect src/study)
perch_compiled_part(engine -O1 ${sources}) # Most of it writes reports.
target_link_libraries(perch_engine PUBLIC perch_core PRIVATE ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:fmt::fmt-header-only>
                                                             $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(NOT PERCH_INSTALL)
  set_target_properties(perch_engine PROPERTIES EXCLUDE_FROM_ALL ON) # Built only for a project that links it.
endif()

add_library(perch_study INTERFACE)
add_library(perch::study ALIAS perch_study)
set_target_properties(perch_study PROPERTIES EXPORT_NAME study)
target_link_libraries(perch_study INTERFACE perch_engine perch)
