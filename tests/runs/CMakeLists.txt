tic_test(runs USES tic::commands tic::test_program nlohmann_json::nlohmann_json)
