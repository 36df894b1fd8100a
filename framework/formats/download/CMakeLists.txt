find_package(Boost CONFIG REQUIRED)
find_package(CURL 7.84 REQUIRED)
ballast_add_module(download
  USES formats
  LIBRARIES CURL::libcurl $<BUILD_INTERFACE:Boost::headers>)
ballast_mark_control_code(ballast_download)
