#pragma once

#include <string>

#include "io/downloads/download.h"

// The environment variables of huggingface_hub, with the meanings that they have there.
namespace tic {

std::string hub_endpoint();
bool hub_is_offline();
bool hub_token_is_disabled();
fs::path hugging_faces_cache();

DownloadOptions hub_download_options();
// For asking what a branch points to, which has a shorter deadline.
DownloadOptions hub_check_options();

}  // namespace tic
