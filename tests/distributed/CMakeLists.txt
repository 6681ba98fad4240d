set(left_out ^exchanges ^pmix_double)
if(NOT TIC_HAS_MPI)
  list(APPEND left_out mpirun mishaps_test workers_test)
elseif(NOT TIC_HAS_CUDA)
  list(APPEND left_out gpu_workers_test)
endif()
tic_test(distributed EXCEPT ${left_out} USES tic::distributed tic::test_program)
tic_use_cuda_double(distributed_test)

# The program, as it is built where there is no MPI. The linker takes this open_mpi first.
add_executable(program_without_mpi ${PROJECT_SOURCE_DIR}/app/main.cc
                                   ${PROJECT_SOURCE_DIR}/src/distributed/without_mpi.cc)
target_link_libraries(program_without_mpi PRIVATE tic::command_line)
add_dependencies(distributed_test program_without_mpi)
target_compile_definitions(distributed_test PRIVATE
  TIC_PROGRAM_WITHOUT_MPI="$<TARGET_FILE:program_without_mpi>")

add_library(pmix_double MODULE pmix_double.cc)
set_target_properties(pmix_double PROPERTIES OUTPUT_NAME pmix SUFFIX .so.2
                      LIBRARY_OUTPUT_DIRECTORY pmix_double)
add_dependencies(distributed_test pmix_double)
target_compile_definitions(distributed_test PRIVATE
  TIC_PMIX_DOUBLE_FOLDER="$<TARGET_FILE_DIR:pmix_double>")

if(TIC_HAS_MPI)
  add_executable(exchanges exchanges.cc)
  target_link_libraries(exchanges PRIVATE tic::distributed)
  add_dependencies(distributed_test exchanges)
  target_compile_definitions(distributed_test PRIVATE
    TIC_MPIRUN="${MPIEXEC_EXECUTABLE}" TIC_EXCHANGES="$<TARGET_FILE:exchanges>"
    TIC_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")
endif()
