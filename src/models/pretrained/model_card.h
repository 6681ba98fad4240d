#pragma once

#include <string>
#include <string_view>

#include "io/downloads/locate.h"

// An architecture implies no licence, so it is read from the card that the weights come with.
namespace tic {

// From the YAML between the two lines of dashes that start a README.md. Empty if it names none.
std::string licence_in(std::string_view model_card);

// Once the weights are at hand. Of local ones with no card it says nothing.
void log_licence(const CheckpointLocation& location, const std::string& checkpoint_path);

}  // namespace tic
