# Runs a whole case under an MPI launcher.
if(PERCH_MPI)
  add_test(NAME run.Mpi3 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:perch_test_run>
                                 --gtest_filter=ToyRun.Ranks*)
  set_tests_properties(run.Mpi3 PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120 FAIL_REGULAR_EXPRESSION
                                           "Running 0 tests")
endif()
