ballast_test(hdf5 SOURCES hdf5_test.cpp LIBRARIES ballast_hdf5)
