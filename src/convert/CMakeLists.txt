tic_library(convert USES tic::datasets HIDES tic::downloads tic::input)
