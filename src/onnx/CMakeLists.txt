add_library(tic_onnx INTERFACE)
add_library(tic::onnx ALIAS tic_onnx)
