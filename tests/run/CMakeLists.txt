tic_test(runs USES tic::tools tic::test_program nlohmann_json::nlohmann_json)
