tic_test(cluster
  SOURCES launch_test.cc heartbeat_test.cc replicas_test.cc step_sync_test.cc share_test.cc
          thread_communicator_test.cc
  USES tic::tools tic::distributed tic::test_program)

# The program, as it is built where there is no MPI. The linker takes this open_mpi first.
add_executable(program_without_mpi ${PROJECT_SOURCE_DIR}/app/main.cc
                                   ${PROJECT_SOURCE_DIR}/src/distributed/without_mpi.cc)
target_link_libraries(program_without_mpi PRIVATE tic::command_line)
add_dependencies(cluster_test program_without_mpi)
target_compile_definitions(cluster_test PRIVATE
  TIC_PROGRAM_WITHOUT_MPI="$<TARGET_FILE:program_without_mpi>")

if(NOT TIC_HAS_MPI)
  return()
endif()

add_executable(exchanges exchanges.cc)
target_link_libraries(exchanges PRIVATE tic::distributed)

tic_library(test_mpirun SOURCES mpirun.cc USES tic::test_program)
target_compile_definitions(tic_test_mpirun PRIVATE TIC_MPIRUN="${MPIEXEC_EXECUTABLE}")

tic_test(workers
  SOURCES mishaps_test.cc workers_test.cc
  USES tic::test_mishaps tic::test_mpirun)
add_dependencies(workers_test exchanges)
target_compile_definitions(workers_test PRIVATE TIC_EXCHANGES="$<TARGET_FILE:exchanges>"
                                                TIC_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")

if(TIC_HAS_CUDA)
  target_sources(workers_test PRIVATE gpu_workers_test.cc)
  add_dependencies(workers_test double_plugin)
  target_compile_definitions(workers_test PRIVATE TIC_DOUBLE_PLUGIN="$<TARGET_FILE:double_plugin>")
endif()
