ballast_test(runner
  SOURCES checkpoint_test.cpp extent_copy_test.cpp item_cache_test.cpp memory_test.cpp
          packed_item_test.cpp plan_test.cpp task_queue_test.cpp
          run_directory_test.cpp study_test.cpp summary_test.cpp
  LIBRARIES ballast_runner)
