protobuf_generate_cpp(message_sources message_headers checkpoint.proto events.proto example.proto)
set_source_files_properties(${message_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tic_library(formats
  SOURCES checkpoint.cc checkpoint_files.cc checkpoint_index.cc checkpoint_messages.cc
          checkpoint_state.cc checkpoint_v1.cc checkpoint_v2.cc file_kinds.cc safetensors.cc slices.cc
          crc32c.cc csv.cc events.cc example.cc histogram.cc idx.cc labels.cc quoting.cc table.cc tfrecord.cc
          csv_reader.cc stored_shape.cc yaml.cc
          ${message_sources} ${message_headers}
          compressed_records.cc encode_picture.cc exif.cc picture_headers.cc tiff_tags.cc
          cifar.cc matlab.cc tar_index.cc
  USES tic::tensor
  HIDES external::isal external::leveldb nlohmann_json::nlohmann_json protobuf::libprotobuf-lite ZLIB::ZLIB
        external::yaml JPEG::JPEG PNG::PNG)

# As system headers, so that neither warnings nor lint apply to what protoc wrote.
target_include_directories(tic_formats SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src)
