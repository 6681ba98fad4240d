#include "io/checkpoints/checkpoint_state.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/file_kinds.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/text/quoting.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

constexpr std::string_view kLatestField = "model_checkpoint_path";
constexpr std::string_view kAllField = "all_model_checkpoint_paths";

bool is_from_windows(std::string_view path) {
  return path.find('\\') != std::string_view::npos || path.find(":/") == 1;
}

fs::path resolve(const fs::path& folder, const std::string& stored) {
  fs::path as_stored = prefix_of(folder / stored);
  if (fs::path(stored).is_relative() && checkpoint_exists(as_stored)) return as_stored;
  const fs::path by_name = prefix_of(folder / stored.substr(stored.find_last_of("/\\") + 1));
  return checkpoint_exists(by_name) || is_from_windows(stored) ? by_name : as_stored;
}

std::string stored_form(const fs::path& folder, const fs::path& prefix) {
  const fs::path absolute = fs::absolute(prefix).lexically_normal();
  const fs::path by_name = fs::absolute(folder / prefix.filename()).lexically_normal();
  return quote((absolute == by_name ? prefix.filename() : absolute).string());
}

// The 1000 of model.ckpt-1000.
std::optional<int64_t> step_of(const fs::path& prefix) {
  const std::string name = prefix.filename();
  const size_t dash = name.rfind('-');
  if (dash == std::string::npos) return std::nullopt;
  return parse_number<int64_t>(name.substr(dash + 1));
}

// For a folder with no latest checkpoint: its only one, or else the file that explains the failure.
fs::path only_checkpoint_in(const fs::path& folder) {
  const std::vector<fs::path> prefixes = checkpoints_in(folder);
  if (prefixes.size() > 1) {
    fail(
        "{} holds several checkpoints, and nothing says which is the latest. Name one, as in "
        "--checkpoint_path={}",
        folder.string(), shell_quoted(prefixes.front().string()));
  }
  if (!prefixes.empty()) return prefixes.front();

  if (const auto state = read_checkpoint_state(folder)) return state->latest;
  // A lone data file, or weights in a format that is not read, gives a more specific error.
  for (const std::string& file : list_folder(folder).files) {
    if (prefix_of(file) != file || is_foreign_format(file)) return prefix_of(folder / file);
  }
  fail(
      "there is no checkpoint in {}, which holds {}. Give --checkpoint_path a folder that has an "
      ".index, .ckpt or .safetensors file",
      folder.string(), describe_contents(folder));
}

fs::path latest_in(const fs::path& folder) {
  const std::optional<fs::path> latest = latest_checkpoint(folder);
  return latest ? *latest : only_checkpoint_in(folder);
}

fs::path prefix_named_by(const fs::path& path) {
  if (is_file(index_file(path))) return path;
  if (is_folder(path)) return latest_in(path);
  if (path.filename() == kStateFile && is_file(path)) {
    return latest_in(path.has_parent_path() ? path.parent_path() : ".");
  }
  if (const auto index = index_of_shard(path); index && is_file(*index)) return *index;
  return prefix_of(path);
}

}  // namespace

std::optional<CheckpointState> read_checkpoint_state(const fs::path& folder) {
  const fs::path file = folder / kStateFile;
  if (!is_file(file)) return std::nullopt;

  CheckpointState state;
  int number = 0;
  for (const std::string_view line : split_lines(decode_if_marked(read_file(file)))) {
    ++number;
    const size_t colon = line.find(':');
    const std::string_view field = trim(line.substr(0, colon));
    if (field != kLatestField && field != kAllField) continue;

    const std::optional<std::string> stored = unquote(trim(line.substr(colon + 1)));
    if (!stored || stored->empty() || stored->find('\0') != std::string::npos) {
      fail("{}, line {}: expected a path in double quotes. Write it as {}: \"model.ckpt-1000\"",
           file.string(), number, field);
    }
    if (field == kLatestField) state.latest = resolve(folder, *stored);
    if (field == kAllField) state.all.push_back(resolve(folder, *stored));
  }
  if (state.latest.empty()) {
    fail("{} names no latest checkpoint. Add a line such as {}: \"model.ckpt-1000\"", file.string(),
         kLatestField);
  }
  return state;
}

void write_checkpoint_state(const fs::path& folder, const CheckpointState& state) {
  std::string text = fmt::format("{}: {}\n", kLatestField, stored_form(folder, state.latest));
  for (const fs::path& prefix : state.all) {
    text += fmt::format("{}: {}\n", kAllField, stored_form(folder, prefix));
  }
  write_file(folder / kStateFile, text);
}

std::vector<fs::path> numbered_checkpoints(const fs::path& folder) {
  std::vector<fs::path> prefixes = checkpoints_in(folder);
  std::erase_if(prefixes, [](const fs::path& prefix) { return !step_of(prefix); });
  std::ranges::sort(prefixes, {}, step_of);
  return prefixes;
}

std::optional<fs::path> latest_checkpoint(const fs::path& folder) {
  if (!is_folder(folder)) return std::nullopt;
  const std::optional<CheckpointState> state = read_checkpoint_state(folder);
  if (state && checkpoint_exists(state->latest)) return state->latest;

  const std::vector<fs::path> numbered = numbered_checkpoints(folder);
  std::optional<fs::path> highest;
  if (!numbered.empty()) highest = numbered.back();
  if (state) {
    log_warning("{} names {}, which is missing{}", (folder / kStateFile).string(),
                state->latest.string(), highest ? ". Using " + highest->string() : "");
  }
  return highest;
}

fs::path find_checkpoint(const fs::path& path) {
  fs::path prefix = prefix_named_by(path);
  require_checkpoint(prefix);
  return prefix;
}

}  // namespace tic
