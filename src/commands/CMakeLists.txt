file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
tic_library(commands
  SOURCES ${sources}
  USES tic::benchmark tic::cluster tic::training tic::datasets tic::convert tic::onnx
       tic::report tic::flags
  HIDES tic::cpu tic::collectives tic::interface_hash tic::selftest nlohmann_json::nlohmann_json
        tic::downloads tic::model_files tic::passes tic::reference ${CMAKE_DL_LIBS})
set_source_files_properties(doctor/doctor_system.cc common/worker_checks.cc PROPERTIES
                            COMPILE_DEFINITIONS TIC_VERSION="${PROJECT_VERSION}")

tic_embed(common/shipped_models.cc ${PROJECT_SOURCE_DIR}/configs/models/*.yaml)
target_sources(tic_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/common/shipped_models.cc)
