add_subdirectory(datasets)
add_subdirectory(stages)
add_subdirectory(encoders)
add_subdirectory(models)

ballast_part(pipeline
  SOURCES cache_directory.cpp case.cpp checkpoint.cpp evaluation.cpp fingerprint.cpp item_cache.cpp
          keyed_dataset.cpp labels.cpp manifest.cpp memory.cpp model.cpp model_migration.cpp
          model_rules.cpp output_files.cpp pipeline.cpp plan.cpp positive_class.cpp printed_mass.cpp
          provenance.cpp results.cpp row_files.cpp rule_rounding.cpp run_folder.cpp runner.cpp
          study.cpp suite.cpp summary.cpp training.cpp workspace.cpp
  USES datasets hdf5 models report stages statistics tables)
ballast_mark_control_code(ballast_models ballast_pipeline)
