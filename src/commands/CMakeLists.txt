tic_library(commands
  SOURCES benchmark.cc benchmark_json.cc benchmark_text.cc choices.cc class_ids.cc devices.cc
          dataset_census.cc
          doctor.cc doctor_report.cc doctor_system.cc eval.cc eval_report.cc gpu_links.cc
          gpu_plugin.cc inference.cc inspect.cc inspect_checkpoint.cc inspect_dataset.cc
          inspect_model.cc model_choice.cc model_layers.cc open_checkpoint.cc origin.cc picture_files.cc
          picture_list.cc predict.cc predict_report.cc run_record.cc split_clones.cc text_table.cc train.cc
          train_summary.cc training_input.cc training_loop.cc
          replicas.cc shared_checkpoint.cc shared_scores.cc worker_checks.cc
  USES tic::benchmark tic::cluster tic::training tic::datasets
  HIDES tic::cpu tic::collectives tic::interface_hash tic::selftest nlohmann_json::nlohmann_json
        tic::downloads tic::model_files ${CMAKE_DL_LIBS})
set_source_files_properties(doctor_system.cc worker_checks.cc PROPERTIES
                            COMPILE_DEFINITIONS TIC_VERSION="${PROJECT_VERSION}")
