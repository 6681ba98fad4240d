tic_embed(recipes.cc ${PROJECT_SOURCE_DIR}/configs/*.flags)

tic_library(flags
  SOURCES abseil_spellings.cc flag.cc flag_file.cc man_page.cc parser.cc pasted_marks.cc settings.cc
          suggestion.cc
          ${CMAKE_CURRENT_BINARY_DIR}/recipes.cc
  USES tic::base
  HIDES tic::downloads CLI11::CLI11)
