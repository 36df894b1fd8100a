ballast_test_program(report
  SOURCES evaluation_test.cpp page_test.cpp plot_axis_test.cpp plot_marks_test.cpp
          plot_test.cpp point_sample_test.cpp report_test.cpp score_intervals_test.cpp
          table_test.cpp
  LIBRARIES test_program_support ballast_report)
add_test(NAME report COMMAND test_report --run_test=!chromium:!pdflatex)
# Each of these suites needs the program of its name, and shows as skipped without it.
foreach(tool chromium pdflatex)
  add_test(NAME report.${tool} COMMAND test_report --run_test=${tool})
  set_tests_properties(report.${tool} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
