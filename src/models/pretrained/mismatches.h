#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/checkpoints/checkpoint.h"
#include "models/model.h"

namespace tic {

// The variables that a checkpoint cannot supply.
struct Mismatches {
  std::vector<ModelVariable> missing;
  std::vector<ModelVariable> misshapen;

  bool empty() const { return missing.empty() && misshapen.empty(); }
};

Mismatches find_mismatches(const std::vector<ModelVariable>& variables,
                           const CheckpointReader& checkpoint);

std::vector<std::string> mismatch_lines(const Mismatches& mismatches,
                                        const CheckpointReader& checkpoint);

// The first few, a line each, after a line that names the checkpoint. Ends with a new line.
std::string describe(const Mismatches& mismatches, const CheckpointReader& checkpoint);

// A --checkpoint_exclude_scopes value that covers some of a model's variables.
std::string scopes_of(const std::vector<ModelVariable>& some,
                      const std::vector<ModelVariable>& all);

// "--model_name", or that of its file.
std::string flag_of(const Model& model);

// A sentence to end a message with, from the full stop before it. Empty, if no model fits.
std::string what_it_holds(const CheckpointReader& checkpoint);

}  // namespace tic
