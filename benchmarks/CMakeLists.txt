# Users' kernels, each with a plain View, by hand and on Perch. `scripts/bench --parts kernels` runs the program.
perch_sources(sources .)
add_executable(bench_kernels ${sources})
perch_own_target(bench_kernels)
set_target_properties(bench_kernels PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(bench_kernels PRIVATE perch::perch)
add_test(NAME bench.KernelsAgreeInEveryForm COMMAND bench_kernels --small)
