#pragma once

#include <span>
#include <string_view>
#include <vector>

// What a file's name says of the picture in it.
namespace tic {

// Of any format, whether or not there is a decoder for it.
bool is_named_as_picture(std::string_view name);

// Camera raw files are among these.
bool is_named_as_undecodable_picture(std::string_view name);
bool is_named_as_camera_raw(std::string_view name);

// Cameras and converters leave an original beside its copy, as IMG_1.HEIC beside IMG_1.jpg or
// IMG_1.HEIC.jpg. Marks each of one folder's pictures that has a namesake in a more common format.
// 1.jpg and 1.png are equally common, and in sets from the web they are different pictures.
std::vector<bool> find_originals(std::span<const std::string_view> names);

}  // namespace tic
