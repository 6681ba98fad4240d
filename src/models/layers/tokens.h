#pragma once

#include <string_view>

#include "models/layers/layers.h"

// A transformer's tokens are an image of one row: [batch, 1, tokens, channels].
namespace tic {

// The scope of the convolution that makes a pixel of each patch.
constexpr const char* kPatchEmbedding = "patch_embed/proj";

// The variables of `as_tokens`.
constexpr std::string_view kClassToken = "cls_token";
constexpr std::string_view kClassPosition = "pos_embed/class";
constexpr std::string_view kPatchPositions = "pos_embed/patches";  // [rows, columns, channels]
// A setting: 1 if those are resized with antialiasing for another image size, as in timm, and 0 if
// without, as in transformers.
constexpr std::string_view kAntialiasPositions = "pos_embed/antialias";

// A class token, and then the pixels row by row, each with a learned position added.
Layer as_tokens();

// As an image of one pixel.
Layer class_token();

// Between the projection to queries, keys and values, and the one back.
Layer attention(int64_t heads);

}  // namespace tic
