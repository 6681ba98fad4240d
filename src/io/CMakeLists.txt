if(TIC_WITH_DOWNLOADS)
  tic_library(io EXCEPT without_libraries HIDES external::curl external::archive)
else()
  tic_library(io EXCEPT "^downloads/(http|unpack)")
endif()
target_link_libraries(tic_io
  PUBLIC tic::base nlohmann_json::nlohmann_json protobuf::libprotobuf
  PRIVATE external::isal external::leveldb external::yaml pugixml::pugixml ZLIB::ZLIB
          ICU::uc external::turbojpeg PNG::PNG)

protobuf_generate(TARGET tic_io
                  PROTOS checkpoints/checkpoint.proto records/events.proto records/example.proto
                         detection/limits.proto detection/label_map.proto detection/pipeline.proto)
# As system headers, so that neither warnings nor lint apply to what protoc wrote.
target_include_directories(tic_io SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
