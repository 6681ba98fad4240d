tic_embed(recipes.cc ${PROJECT_SOURCE_DIR}/configs/*.flags)

# The grammar of flags, which links no command.
tic_library(flags
  SOURCES arguments.cc flag.cc flag_file.cc help.cc man_page.cc pasted_marks.cc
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

# Under these names the program does as Slim's other two scripts do.
foreach(name eval_image_classifier download_and_convert_data)
  file(CREATE_LINK train_image_classifier ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
