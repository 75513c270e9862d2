# Users' kernels, each with a plain View, by hand and on Perch. `scripts/bench --parts kernels` runs the program.
perch_sources(sources .)
list(FILTER sources EXCLUDE REGEX "compile_time|solver_steps")
add_executable(bench_kernels ${sources})
perch_own_target(bench_kernels)
set_target_properties(bench_kernels PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(bench_kernels PRIVATE perch::perch)
add_test(NAME bench.KernelsAgreeInEveryForm COMMAND bench_kernels --small)

# `scripts/bench --parts steps` runs this one.
add_executable(bench_steps solver_steps.cpp)
perch_own_target(bench_steps)
target_link_libraries(bench_steps PRIVATE perch::perch example_solver_kernels)

# Time the build of each, to see what tables as members cost the compiler.
foreach(form views members)
  add_library(compile_with_${form} OBJECT EXCLUDE_FROM_ALL compile_time.cpp)
  target_link_libraries(compile_with_${form} PRIVATE perch::perch)
endforeach()
target_compile_definitions(compile_with_members PRIVATE WITH_MEMBERS)
