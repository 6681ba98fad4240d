tic_library(runtime USES tic::graph)

file(GLOB shared_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/formulas/*.h
     ../base/error.h ../base/tensor*.h ../graph/*.h ../graph/ops/*.h *.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared_headers})
set(INTERFACE_HASH "")
foreach(header ${shared_headers})
  file(SHA1 ${header} header_hash)
  string(SHA1 INTERFACE_HASH "${INTERFACE_HASH}${header_hash}")
endforeach()
configure_file(interface_hash.h.in ${PROJECT_BINARY_DIR}/generated/runtime/interface_hash.h @ONLY)
