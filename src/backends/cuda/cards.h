#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tic::cuda {

// What cuDNN needs to know to plan for a card that is not there.
struct Card {
  std::string_view name;
  int major;
  int minor;
  int multiprocessors;
  int threads_a_multiprocessor;
  int blocks_a_multiprocessor;
  int shared_kib;  // The most that a block can ask for.
  int l2_kib;
  int64_t memory_mib;
  int clock_mhz;
  int memory_clock_mhz;
};

// In any letter case, and with or without spaces.
const Card& find_card(std::string_view name);

std::string cudnn_description(const Card& card);

}  // namespace tic::cuda
