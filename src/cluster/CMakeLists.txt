tic_library(cluster
  SOURCES agreement.cc cluster.cc courier.cc host_share.cc launch.cc pulse.cc roll_call.cc
          sharing.cc
  USES tic::tensor)

if(TIC_WITH_MPI)
  find_package(MPI 3 COMPONENTS C)
endif()
if(TIC_WITH_MPI AND MPI_FOUND)
  target_sources(tic_cluster PRIVATE mpi_transport.cc)
  target_link_libraries(tic_cluster PRIVATE MPI::MPI_C)
  set_source_files_properties(mpi_transport.cc PROPERTIES  # No C++ bindings.
                              COMPILE_DEFINITIONS "OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX")
  set(TIC_HAS_MPI ON PARENT_SCOPE)
else()
  message(NOTICE "Building without MPI, so for one machine only. See docs/distributed.md")
  target_sources(tic_cluster PRIVATE without_mpi.cc)
endif()
