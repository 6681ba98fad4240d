#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/convert/collection.h"

namespace tic {

// One example as the bytes of a record, with Slim's keys. Throws BadExample for a bad one.
// Thread-safe.
std::string make_record(const Collection& collection, const Dataset& dataset, int64_t index,
                        const PictureOptions& options);

// Fails for a key that every record already uses.
void check_other_label_keys(const std::vector<std::string>& keys);

}  // namespace tic
