# The recipes are compiled in, so that the binary finds them wherever it is copied.
file(GLOB recipe_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.flags)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe_files})
set(RECIPE_ROWS "")
foreach(recipe_file ${recipe_files})
  cmake_path(GET recipe_file STEM LAST_ONLY name)
  file(READ ${recipe_file} text)
  string(APPEND RECIPE_ROWS "{\"${name}\", R\"flags(${text})flags\"},\n")
endforeach()
configure_file(recipes.cc.in recipes.cc @ONLY)

# The grammar of flags, which links no command.
tic_library(flags
  SOURCES arguments.cc flag.cc flag_file.cc help.cc pasted_marks.cc
          ${CMAKE_CURRENT_BINARY_DIR}/recipes.cc
  USES tic::base
  HIDES tic::downloads)

file(GLOB command_sources CONFIGURE_DEPENDS *_command.cc *_flags.cc)
tic_library(command_line
  SOURCES ${command_sources} command_line.cc eval_arguments.cc inherited.cc restart.cc
  USES tic::commands tic::flags)
target_compile_definitions(tic_command_line PRIVATE TIC_VERSION="${PROJECT_VERSION}")

add_executable(train_image_classifier main.cc)
target_link_libraries(train_image_classifier PRIVATE tic::command_line)
set_target_properties(train_image_classifier PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Under this name the program evaluates, as Slim's second script does.
file(CREATE_LINK train_image_classifier ${PROJECT_BINARY_DIR}/eval_image_classifier SYMBOLIC)
