tic_library(collectives SOURCES staged_communicator.cc thread_communicator.cc worker_communicator.cc
                        USES tic::cluster tic::device)
target_compile_options(tic_collectives PRIVATE -O3)  # Vectorises the sum.
