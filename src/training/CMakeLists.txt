tic_library(training
  SOURCES classifier.cc clone.cc clone_state.cc divergence.cc evaluator.cc fine_tuning.cc gradient_buckets.cc junction.cc placement.cc
          input_watch.cc memory_fit.cc metrics_file.cc mismatches.cc optimizers.cc restore.cc
          resume_point.cc run_checkpoints.cc saver.cc schedule.cc scopes.cc scores.cc step_graphs.cc
          step_log.cc summaries.cc train_dir.cc train_dir_lock.cc trainer.cc variable_groups.cc
          loss.cc
  USES tic::models tic::runtime tic::input tic::pretrained
  HIDES tic::passes nlohmann_json::nlohmann_json)
