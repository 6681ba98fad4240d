tic_library(web_server SOURCES web_server.cc USES tic::base)

if(TIC_WITH_DOWNLOADS)
  tic_test(downloads
    SOURCES archives_test.cc download_test.cc hub_test.cc locate_test.cc unpacked_copies_test.cc
    USES tic::io tic::web_server ZLIB::ZLIB)
else()
  tic_test(downloads SOURCES without_libraries_test.cc USES tic::io ZLIB::ZLIB)
endif()
