include(GoogleTest)

# For a test program that runs the real program with the CUDA double as its plug-in.
function(tic_use_cuda_double target)
  if(TIC_HAS_CUDA)
    add_dependencies(${target} double_plugin)
    target_compile_definitions(${target} PRIVATE TIC_DOUBLE_PLUGIN="$<TARGET_FILE:double_plugin>")
  endif()
endfunction()

# Each folder but support/ makes one test program.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()
