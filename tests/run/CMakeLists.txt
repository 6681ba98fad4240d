if(NOT TIC_WITH_DOWNLOADS)
  set(left_out "^plan/hub_commit_test")
endif()
tic_test(run EXCEPT ${left_out}
  USES tic::command_line tic::test_program tic::web_server PNG::PNG ZLIB::ZLIB)
