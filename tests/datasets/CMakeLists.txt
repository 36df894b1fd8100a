find_package(LibArchive REQUIRED)
ballast_test(datasets REAL_DATA
  SOURCES datasets_test.cpp file_formats_test.cpp files_test.cpp generated_test.cpp hdf5_test.cpp
          infer_dataset_test.cpp prediction_test.cpp table_test.cpp text_blocks_test.cpp
          ts_test.cpp tu_test.cpp
  LIBRARIES ballast_datasets LibArchive::LibArchive)

find_package(Threads REQUIRED)
ballast_test(data_commands REAL_DATA
  SOURCES commands_test.cpp fetch_test.cpp fetch_sources_test.cpp graph_files_test.cpp
  LIBRARIES ballast_datasets test_program_support LibArchive::LibArchive Threads::Threads)

find_package(HDF5 REQUIRED COMPONENTS C)
ballast_test(readers
  SOURCES archives_test.cpp diagram_sentinels_test.cpp distance_layouts_test.cpp hdf5_inputs_test.cpp
          series_layouts_test.cpp
  LIBRARIES ballast_datasets LibArchive::LibArchive HDF5::HDF5)
if(HDF5_IS_PARALLEL)
  target_link_libraries(test_readers PRIVATE MPI::MPI_CXX)
endif()

ballast_test(input_rules
  SOURCES auxiliary_columns_test.cpp encoding_test.cpp fcs_test.cpp format_identification_test.cpp
  LIBRARIES ballast_datasets LibArchive::LibArchive)
ballast_test(init
  SOURCES anndata_test.cpp dataset_loading_test.cpp init_test.cpp null_cohorts_test.cpp
          raster_test.cpp
  LIBRARIES ballast_api test_program_support LibArchive::LibArchive)
