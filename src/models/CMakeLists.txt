tic_library(models USES tic::graph tic::data)

# The families have parts of the same names.
file(GLOB families CONFIGURE_DEPENDS zoo/*.cc)
set_source_files_properties(${families} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tic_embed(model_files/shipped_models.cc ${PROJECT_SOURCE_DIR}/configs/models/*.yaml)
tic_embed(ssd/shipped_configs.cc ${PROJECT_SOURCE_DIR}/configs/detectors/*.config)
target_sources(tic_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/model_files/shipped_models.cc
                                  ${CMAKE_CURRENT_BINARY_DIR}/ssd/shipped_configs.cc)
