tic_library(passes
  SOURCES differentiate.cc fold_batch_norm.cc fuse.cc fuse_batch_norms.cc fuse_convolutions.cc
          fuse_joins.cc place.cc plan_memory.cc prune.cc rewriter.cc
  USES tic::ops)
