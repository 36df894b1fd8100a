find_package(Eigen3 REQUIRED NO_MODULE)
find_package(LibArchive REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)

ballast_add_module(formats
  USES measure topology
  LIBRARIES Eigen3::Eigen LibArchive::LibArchive PNG::PNG TIFF::TIFF ZLIB::ZLIB)
