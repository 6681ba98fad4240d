#pragma once

#include <string>
#include <vector>

namespace tic {

struct PictureList {
  std::vector<std::string> files;     // They may not exist, or not be pictures.
  std::vector<std::string> problems;  // One for each folder that gave nothing.
};

// Each input is a file, a folder to search, or "-" for a list of those on standard input. No inputs
// also mean that list, unless it would have to be typed.
PictureList list_pictures(std::vector<std::string> inputs);

}  // namespace tic
