#pragma once

#include <string_view>

// The text of the files in page/.
namespace tic {

std::string_view page_style();
std::string_view page_script();

}  // namespace tic
