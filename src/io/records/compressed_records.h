#pragma once

#include <functional>
#include <string_view>

#include "base/files.h"

// TFRecord files that were written with GZIP or ZLIB, which compress a file as a whole.
namespace tic {

// By how the file starts, whatever its name. What it inflates to may be anything.
bool is_compressed(const InputFile& file);

// Whether a valid record header comes first in the file, or in what it inflates to.
bool starts_with_a_record(const InputFile& file);

// Hands the plain TFRecord file to `write`, at most a megabyte at a time. It checks each record's
// header as it comes, so that anything else is refused at once, however far it would inflate.
void inflate_records(const InputFile& file, const std::function<void(std::string_view)>& write);

}  // namespace tic
