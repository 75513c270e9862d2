# Runs the tests of --once under an MPI launcher, on this machine alone.
if(NOT PERCH_MPI)
  add_test(NAME once.RefusesRanksWithoutMpi COMMAND perch_test_once)
  set_tests_properties(once.RefusesRanksWithoutMpi PROPERTIES ENVIRONMENT PMI_SIZE=2 PASS_REGULAR_EXPRESSION
                                                              "built without MPI")
  return()
endif()

set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
    ASAN_OPTIONS=detect_leaks=0) # Open MPI does not free all it allocates.

function(perch_mpi_test ranks name filter)
  add_test(NAME once.Mpi${ranks}.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                 $<TARGET_FILE:perch_test_once> --gtest_filter=${filter})
  set_tests_properties(once.Mpi${ranks}.${name} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120
                                                           FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

foreach(ranks 1 2 3)
  perch_mpi_test(${ranks} Succeeding -Failing.*)
endforeach()
# A failure ends the ranks' communication, so each needs its own launch.
foreach(name BadInputOnTheLastRank NoRoomForOneUnit Interrupt)
  perch_mpi_test(3 ${name} Failing.${name})
endforeach()
