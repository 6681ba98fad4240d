tic_library(base USES tic::formulas fmt::fmt Threads::Threads HIDES spdlog::spdlog)

configure_file(version.h.in ${PROJECT_BINARY_DIR}/generated/base/version.h @ONLY)
target_include_directories(tic_base PUBLIC ${PROJECT_BINARY_DIR}/generated)
