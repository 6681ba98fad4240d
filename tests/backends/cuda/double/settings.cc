#include "tests/backends/cuda/double/settings.h"

#include <map>
#include <variant>

#include "base/text.h"
#include "tests/backends/cuda/double/rule.h"

namespace cuda_double {

Settings parse_settings(std::string_view text) {
  Settings settings;
  const std::map<std::string, std::variant<int64_t*, std::string*>> fields = {
      {"gpus", &settings.gpus},
      {"card", &settings.card},
      {"memory_mib", &settings.memory_mib},
      {"multiprocessors", &settings.multiprocessors},
      {"peers", &settings.peers},
      {"reverse", &settings.reverse},
      {"eager", &settings.eager},
      {"fastest_plan", &settings.fastest_plan},
      {"slow_to_launch_plan", &settings.slow_to_launch_plan},
      {"convolution_micros", &settings.convolution_micros},
      {"nccl_folder", &settings.nccl_folder},
      {"driver", &settings.driver},
      {"nccl_start", &settings.nccl_start},
      {"p2p", &settings.p2p},
      {"links", &settings.links},
      {"malloc_fails_from_mib", &settings.malloc_fails_from_mib},
      {"pinning_fails_from_bytes", &settings.pinning_fails_from_bytes},
      {"refused_plans", &settings.refused_plans},
      {"refused_runs", &settings.refused_runs},
      {"careless_engine", &settings.careless_engine},
      {"wrong_bfloat16_engine", &settings.wrong_bfloat16_engine},
      {"scaled_gradient_depth", &settings.scaled_gradient_depth},
      {"gradient_factor", &settings.gradient_factor},
      {"stale_replays", &settings.stale_replays},
      {"ignores_edges", &settings.ignores_edges},
      {"faulty_gpu", &settings.faulty_gpu},
      {"not_built_for_after", &settings.not_built_for_after},
      {"stalls_after", &settings.stalls_after},
      {"lost_after", &settings.lost_after},
      {"nccl_fails_after", &settings.nccl_fails_after},
      {"wrong_under_load_after", &settings.wrong_under_load_after},
      {"wrong_convolutions_after", &settings.wrong_convolutions_after}};

  for (const std::string& setting : tic::split_list(text)) {
    const size_t equals = setting.find('=');
    const auto field = fields.find(setting.substr(0, equals));
    rule(equals != std::string::npos && field != fields.end(), "settings are those of settings.h");
    const std::string value = setting.substr(equals + 1);
    if (auto* const* number = std::get_if<int64_t*>(&field->second)) {
      **number = std::stoll(value);
    } else {
      *std::get<std::string*>(field->second) = value;
    }
  }
  return settings;
}

}  // namespace cuda_double
