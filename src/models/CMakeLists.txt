tic_library(models
  SOURCES catalogue.cc inception_parts.cc inception_resnet_v2.cc inception_v1.cc inception_v2.cc
          inception_v3.cc inception_v4.cc mobilenet_edgetpu.cc mobilenet_parts.cc mobilenet_v1.cc
          mobilenet_v2.cc mobilenet_v3.cc plain_nets.cc slim_resnet.cc small_nets.cc
          torchvision_resnet.cc
  USES tic::layers)
# The families have parts of the same names.
set_target_properties(tic_models PROPERTIES UNITY_BUILD OFF)
