tic_library(model_files
  SOURCES built_in_trunk.cc entry.cc layer_defaults.cc layer_groups.cc layer_list.cc model_file.cc
          single_layers.cc
  USES tic::models tic::formats
  HIDES tic::input)
