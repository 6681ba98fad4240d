tic_test(manual USES tic::test_program)
set_property(SOURCE install_test.cc PROPERTY COMPILE_DEFINITIONS
             TIC_CMAKE="${CMAKE_COMMAND}" TIC_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(manual_test man_page)
