# The two kinds of target: a library per source folder, and a test program per test folder.

# Gives the target all sources in and below this folder, but for those that match one of the patterns
# that follow. Unity batches stay within a folder, so that a new file recompiles only its neighbours.
function(tic_add_folder_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  foreach(pattern ${ARGN})
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    math(EXPR seen_in_${folder} "${seen_in_${folder}} + 1")
    math(EXPR batch "(${seen_in_${folder}} - 1) / ${CMAKE_UNITY_BUILD_BATCH_SIZE}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()

# tic_library(NAME USES ... HIDES ...) makes tic::NAME from all sources in and below the folder, but
# for those that match the pattern EXCEPT, or else from SOURCES. USES are the libraries that its
# headers need; HIDES are those that only its sources do.
function(tic_library name)
  cmake_parse_arguments(ARG "" "EXCEPT" "SOURCES;USES;HIDES" ${ARGN})
  add_library(tic_${name} STATIC ${ARG_SOURCES})
  if(NOT ARG_SOURCES)
    tic_add_folder_sources(tic_${name} ${ARG_EXCEPT})
  endif()
  add_library(tic::${name} ALIAS tic_${name})
  target_include_directories(tic_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tic_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_HIDES})
endfunction()

# tic_test(NAME USES ...) makes the program NAME_test from all sources in and below the folder, but
# for those that match a pattern in EXCEPT. Its tests are NAME.Suite.Case, with the label NAME.
function(tic_test name)
  cmake_parse_arguments(ARG "" "" "EXCEPT;USES" ${ARGN})
  add_executable(${name}_test)
  tic_add_folder_sources(${name}_test ${ARG_EXCEPT})
  target_link_libraries(${name}_test PRIVATE ${ARG_USES} tic::test_support)
  if(TIC_SANITIZE MATCHES address)
    # The libraries are under test, not these files. Compiled as in the plain build, they come
    # from ccache, which saves a cold CI run a quarter of an hour.
    set_property(TARGET ${name}_test PROPERTY COMPILE_OPTIONS ${TIC_PLAIN_OPTIONS})
    target_compile_options(${name}_test PRIVATE -U_GLIBCXX_ASSERTIONS)
  endif()
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${name}_test PRIVATE -O0)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 1200 LABELS ${name})
endfunction()

# tic_embed(FILE PATTERN) makes FILE in the build folder from FILE.in, where @EMBEDDED_ROWS@ becomes
# {"name", "text"} for each file that matches. So the binary has them wherever it is copied.
function(tic_embed file pattern)
  file(GLOB embedded_files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded_files})
  set(EMBEDDED_ROWS "")
  foreach(embedded ${embedded_files})
    cmake_path(GET embedded STEM LAST_ONLY name)
    file(READ ${embedded} text)
    string(APPEND EMBEDDED_ROWS "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  configure_file(${file}.in ${file} @ONLY)
endfunction()
