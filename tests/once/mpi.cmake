# Runs the tests of --once under an MPI launcher, on this machine alone.
if(NOT PERCH_MPI)
  add_test(NAME once.RefusesRanksWithoutMpi COMMAND perch_test_once)
  set_tests_properties(once.RefusesRanksWithoutMpi PROPERTIES ENVIRONMENT PMI_SIZE=2 PASS_REGULAR_EXPRESSION
                                                              "built without MPI")
  return()
endif()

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
foreach(name BadInputOnTheLastRank NoRoomForOneUnit)
  perch_mpi_test(3 ${name} Failing.${name})
endforeach()
