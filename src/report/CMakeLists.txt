# The page's files are compiled in. Its scripts share one scope, and each uses only those before it.
function(read_page_files variable)
  set(all "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

read_page_files(PAGE_STYLE report.css)
read_page_files(PAGE_SCRIPT elements.js formats.js chart.js overview.js curves.js flags.js matrix.js
                            classes.js evaluation.js main.js)
configure_file(page_files.cc.in page_files.cc @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
tic_library(report
  SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc
  USES tic::training
  HIDES nlohmann_json::nlohmann_json)
