tic_library(datasets
  SOURCES class_folders.cc classes.cc idx_dataset.cc index_cache.cc inflated_copy.cc listing.cc
          listing_cache.cc open_dataset.cc pictures.cc record_dataset.cc record_example.cc
          record_index.cc record_layouts.cc shard_gaps.cc shard_names.cc shared_dataset.cc splits.cc
          file_list.cc labels_of.cc list_classes.cc list_columns.cc list_dataset.cc list_paths.cc
          example_history.cc fingerprints.cc hold_out.cc
  USES tic::formats
  HIDES external::xxhash)
