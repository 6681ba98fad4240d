if(TIC_WITH_MPI)
  find_package(MPI 3 COMPONENTS C)
endif()

if(TIC_WITH_MPI AND MPI_FOUND)
  tic_library(distributed EXCEPT without_mpi USES tic::runtime HIDES MPI::MPI_C)
  set_source_files_properties(mpi_transport.cc PROPERTIES  # No C++ bindings.
                              COMPILE_DEFINITIONS "OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX")
  set(TIC_HAS_MPI ON PARENT_SCOPE)
else()
  message(NOTICE "Building without MPI, so for one machine only. See docs/distributed.md")
  tic_library(distributed EXCEPT mpi_transport USES tic::runtime)
endif()

target_link_libraries(tic_distributed PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(tic_distributed PRIVATE -O3)  # Vectorises the all-reduce.
