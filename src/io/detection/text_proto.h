#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.h"

// Files in Protocol Buffers' text format.
namespace tic {

// Fails at once for a file that is far too large to be one.
std::string read_text_proto_file(const fs::path& file);

// Refuses a field that the schema lacks, and a value that its limits.proto options rule out. Errors
// begin "<file>, line N: ".
void parse_text_proto(std::string_view contents, const std::string& file_name,
                      google::protobuf::Message& message);

}  // namespace tic
