set(left_out_opencv "captions|decode_opencv|decode_tiff")
set(left_out_heif decode_heif)
if(TIC_WITH_OPENCV)
  set(left_out_opencv without_opencv)
endif()
if(TIC_WITH_HEIF)
  set(left_out_heif without_heif)
endif()
tic_library(data EXCEPT "${left_out_opencv}|${left_out_heif}")
if(TIC_WITH_OPENCV)
  target_link_libraries(tic_data PRIVATE external::opencv external::tiff ${CMAKE_DL_LIBS})
  target_compile_definitions(tic_data PUBLIC TIC_WITH_OPENCV
                             PRIVATE TIC_OPENCV_CODECS="${TIC_OPENCV_CODECS}")
endif()
if(TIC_WITH_HEIF)
  target_link_libraries(tic_data PRIVATE external::heif)
  target_compile_definitions(tic_data PUBLIC TIC_WITH_HEIF)
endif()
target_link_libraries(tic_data
  PUBLIC tic::io
  PRIVATE JPEG::JPEG PNG::PNG GIF::GIF external::highway external::xxhash)

# The same SIMD targets as the kernels', and no fused multiply-adds, so that all give the same bits.
set_source_files_properties(image/resize_rows.cc PROPERTIES
  COMPILE_DEFINITIONS $<TARGET_PROPERTY:tic_cpu_kernels,INTERFACE_COMPILE_DEFINITIONS>)
set_source_files_properties(image/resize_rows.cc image/tones.cc image/warps.cc PROPERTIES
                            COMPILE_OPTIONS "-O3;-ffp-contract=off")
# In a batch g++ takes it for a header, whose classes must not hold private types.
set_source_files_properties(pipeline/pipeline.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
