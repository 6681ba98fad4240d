tic_library(run USES tic::step tic::backends HIDES CLI11::CLI11)

tic_embed(flags/recipes.cc ${PROJECT_SOURCE_DIR}/configs/*.flags)
tic_embed(flags/families.cc ${PROJECT_SOURCE_DIR}/configs/finetune/*.flags)
target_sources(tic_run PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/flags/recipes.cc
                               ${CMAKE_CURRENT_BINARY_DIR}/flags/families.cc)
