file(GLOB shared_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/formulas/*.h
     ../base/error.h ../tensor/*.h ../graph/*.h ../ops/*.h *.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared_headers})
set(INTERFACE_HASH "")
foreach(header ${shared_headers})
  file(SHA1 ${header} header_hash)
  string(SHA1 INTERFACE_HASH "${INTERFACE_HASH}${header_hash}")
endforeach()
configure_file(interface_hash.h.in ${PROJECT_BINARY_DIR}/generated/device/interface_hash.h @ONLY)
add_library(tic_interface_hash INTERFACE)
add_library(tic::interface_hash ALIAS tic_interface_hash)
target_include_directories(tic_interface_hash INTERFACE ${PROJECT_BINARY_DIR}/generated)

tic_library(device SOURCES device.cc host_device.cc kernel.cc route.cc USES tic::graph)
