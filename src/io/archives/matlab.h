#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// As much of MATLAB's level 5 files as ImageNet's meta.mat needs. The usual library, matio, has no
// memory limit: a 16 KB file with a false element count makes it allocate gigabytes.
namespace tic {

// The fields that hold a text or one number, which is written out. The others are empty.
using MatlabStruct = std::map<std::string, std::string, std::less<>>;

// The elements of the variable, which must be an array of structs.
std::vector<MatlabStruct> read_matlab_structs(const fs::path& file, std::string_view variable);

}  // namespace tic
