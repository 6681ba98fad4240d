#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

// The limits that a container, systemd or a scheduler puts on this process, by cgroups v1 or v2.
// The tightest of its own group's and those above it holds. Both give nothing if there is no limit.
// /proc and /sys are looked for in `root`.
namespace tic {

std::optional<double> cores_in_quota(const std::filesystem::path& root = "/");

// Cached files count as free, since the kernel drops them on demand.
std::optional<size_t> memory_left_in_cgroups(const std::filesystem::path& root = "/");

}  // namespace tic
