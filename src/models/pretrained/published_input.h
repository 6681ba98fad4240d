#pragma once

#include <string>

#include "models/pretrained/config_file.h"
#include "models/pretrained/input_choices.h"

// How timm and transformers prepare pictures for their weights, in the terms of our flags.
namespace tic {

struct PublishedInput {
  InputChoices choices;  // The nearest named preprocessing, and what differs from that.
  std::string mismatch;  // Says what the choices cannot repeat, if anything.
};

// From config.json.
PublishedInput timm_input(const ConfigFile& config);

// From preprocessor_config.json. The model's type decides where that names no kind of processor.
PublishedInput transformers_input(const ConfigFile& processor, const std::string& model_type);

}  // namespace tic
