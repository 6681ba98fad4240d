#include "io/checkpoints/file_kinds.h"

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/safetensors_index.h"
#include "io/checkpoints/table.h"

namespace tic {
namespace {

using namespace std::string_view_literals;

struct Signature {
  FileKind kind;
  std::string_view mark;
  size_t offset = 0;
};

constexpr Signature kSignatures[] = {
    {FileKind::kSafetensors, "\0\0\0\0{"sv, 4},  // The top of the header's length, and its start.
    {FileKind::kArchive, "\x1f\x8b"},            // gzip
    {FileKind::kArchive, "BZh"},                 // bzip2
    {FileKind::kArchive, "\xfd\x37zXZ"},         // xz
    {FileKind::kArchive, "\x28\xb5\x2f\xfd"},    // Zstandard
    {FileKind::kArchive, "PK\x03\x04"},          // zip
    {FileKind::kArchive, "ustar", 257},          // tar
    {FileKind::kGitLfsPointer, "version https://git-lfs"},
};

struct ForeignFormat {
  std::string_view extension;
  std::string_view is;
  std::string_view cure;
};

constexpr std::string_view kSaveAsSafetensors =
    "Save its state dict with safetensors.torch.save_file, or use hf://owner/name";
constexpr std::string_view kUseTheCheckpoint = "Use the checkpoint that it was made from";
constexpr std::string_view kUseSlims = "Use TF-Slim's checkpoint of the same network";

constexpr ForeignFormat kForeignFormats[] = {
    {".pt", "a PyTorch pickle", kSaveAsSafetensors},
    {".pth", "a PyTorch pickle", kSaveAsSafetensors},
    {".bin", "probably a PyTorch pickle", kSaveAsSafetensors},
    {".h5", "a Keras model", kUseSlims},
    {".hdf5", "a Keras model", kUseSlims},
    {".keras", "a Keras model", kUseSlims},
    {".pb", "a TensorFlow graph", kUseTheCheckpoint},
    {".tflite", "a TensorFlow Lite model", kUseTheCheckpoint},
    {".onnx", "an ONNX model", kUseTheCheckpoint},
};

const ForeignFormat* foreign_format_of(const fs::path& file) {
  const auto* found = std::ranges::find(kForeignFormats, to_lower(file.extension().string()),
                                        &ForeignFormat::extension);
  return found != std::end(kForeignFormats) ? found : nullptr;
}

}  // namespace

FileKind kind_of_file(const fs::path& file) {
  if (is_table(file)) return FileKind::kTable;

  constexpr int64_t kBytesLookedAt = 512;
  const InputFile input(file);
  const std::string start = input.read(0, std::min(input.size(), kBytesLookedAt));
  for (const auto& [kind, mark, offset] : kSignatures) {
    if (offset >= start.size() || start.compare(offset, mark.size(), mark) != 0) continue;
    // PyTorch's and Keras's files are zip archives too.
    return kind == FileKind::kArchive && is_foreign_format(file) ? FileKind::kUnknown : kind;
  }
  const std::string text = to_lower(trim(start));
  if (text.starts_with("<!doctype html") || text.starts_with("<html")) return FileKind::kWebPage;
  if (is_safetensors_index(file)) return FileKind::kSafetensorsIndex;
  return file.extension() == ".safetensors" ? FileKind::kSafetensors : FileKind::kUnknown;
}

bool is_safetensors(const fs::path& path) {
  if (!is_file(path)) return false;
  const FileKind kind = kind_of_file(path);
  return kind == FileKind::kSafetensors || kind == FileKind::kSafetensorsIndex;
}

bool is_foreign_format(const fs::path& file) { return foreign_format_of(file) != nullptr; }

std::string why_it_is_no_checkpoint(const fs::path& file) {
  const FileKind kind = kind_of_file(file);
  if (kind == FileKind::kWebPage) {
    return "is a web page, and no checkpoint. Use the link that downloads the file itself";
  }
  if (kind == FileKind::kGitLfsPointer) {
    return "only points to a file that Git LFS keeps. Fetch that with: git lfs pull";
  }
  if (kind == FileKind::kArchive) return "is an archive. Give it to --checkpoint_path by itself";
  if (const ForeignFormat* format = foreign_format_of(file)) {
    return fmt::format("is {}, which cannot be restored. {}", format->is, format->cure);
  }
  return "is cut short, or no checkpoint: it is not a TensorFlow checkpoint, a safetensors file or "
         "an archive. Check --checkpoint_path, or copy it again";
}

}  // namespace tic
