tic_library(input
  SOURCES antialiased_resize.cc augmenter.cc auto_augment.cc bad_examples.cc batch_pool.cc
          batch_queue.cc bottleneck.cc cache_plan.cc decode.cc decode_gif.cc decode_jpeg.cc
          decode_png.cc example_order.cc example_stream.cc huffman_table.cc image.cc jpeg_scan.cc
          picture_cache.cc picture_source.cc pipeline.cc preprocessing.cc random_crop.cc
          random_erasing.cc resize.cc resize_rows.cc sheet.cc tones.cc upright.cc warps.cc
  USES tic::datasets tic::tensor
  HIDES JPEG::JPEG PNG::PNG GIF::GIF external::highway)

# The same SIMD targets as the kernels', and no fused multiply-adds, so that all give the same bits.
set_source_files_properties(resize_rows.cc PROPERTIES
  COMPILE_DEFINITIONS $<TARGET_PROPERTY:tic_cpu_kernels,INTERFACE_COMPILE_DEFINITIONS>
  COMPILE_OPTIONS "-O3;-ffp-contract=off")
set_source_files_properties(tones.cc warps.cc PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off")
# In a batch g++ takes it for a header, whose classes must not hold private types.
set_source_files_properties(pipeline.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TIC_WITH_OPENCV)
  target_sources(tic_input PRIVATE decode_opencv.cc)
  target_link_libraries(tic_input PRIVATE external::opencv)
  target_compile_definitions(tic_input PUBLIC TIC_WITH_OPENCV)
endif()
