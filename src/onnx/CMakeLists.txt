option(TIC_WITH_ONNX "Export models, if ONNX's schema is found" ON)

tic_library(onnx
  SOURCES metadata.cc translate.cc
  USES tic::graph tic::input
  HIDES tic::ops tic::passes nlohmann_json::nlohmann_json)

if(TIC_WITH_ONNX)
  find_file(TIC_ONNX_SCHEMA onnx/onnx.proto)
  if(NOT TIC_ONNX_SCHEMA)
    message(NOTICE "Building with no export. For it, install libonnx-dev 1.12 or later.")
  endif()
endif()

if(TIC_WITH_ONNX AND TIC_ONNX_SCHEMA)
  # The package's own library would load all of Protocol Buffers, beside the lite one that we use.
  protobuf_generate_cpp(message_sources message_headers ${TIC_ONNX_SCHEMA})
  set_source_files_properties(${message_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(tic_onnx PRIVATE serialize.cc ${message_sources} ${message_headers})
  target_link_libraries(tic_onnx PRIVATE protobuf::libprotobuf-lite)
  target_include_directories(tic_onnx SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  set_source_files_properties(serialize.cc PROPERTIES
                              COMPILE_DEFINITIONS TIC_VERSION="${PROJECT_VERSION}")
else()
  target_sources(tic_onnx PRIVATE without_onnx.cc)
endif()
