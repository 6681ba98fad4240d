# The loader will not find libabsent.so, since no path to it is recorded.
add_library(absent SHARED empty.cc)
add_library(lacks_a_library MODULE empty.cc)
target_link_libraries(lacks_a_library PRIVATE absent)
target_link_options(lacks_a_library PRIVATE LINKER:--no-as-needed)
set_target_properties(lacks_a_library PROPERTIES SKIP_BUILD_RPATH ON)
