tic_library(tools USES tic::training)

# The report's page is compiled in. Its scripts share one scope, and each uses only those before it.
function(read_page_files variable)
  set(all "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${name})
    file(READ report/page/${name} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

read_page_files(PAGE_STYLE report.css)
read_page_files(PAGE_SCRIPT elements.js formats.js chart.js overview.js curves.js flags.js matrix.js
                            classes.js detections.js evaluation.js folds.js main.js)
configure_file(report/page_files.cc.in page_files.cc @ONLY)
target_sources(tic_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc)
