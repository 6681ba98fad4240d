#include "io/downloads/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr size_t kBlockBytes = 1 << 20;

// Weights and pictures shrink severalfold at best, and runs of zeros a thousandfold.
constexpr int64_t kMaxCompressionRatio = 100;
constexpr int64_t kBytesAlwaysAllowed = 64 << 20;

// What even an empty file takes of a disk.
constexpr int64_t kBytesPerFile = 4096;

class ArchiveReader {
 public:
  explicit ArchiveReader(fs::path file)
      : file_(std::move(file)),
        packed_bytes_(InputFile(file_).size()),
        bar_("Unpacking", packed_bytes_) {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip(archive_.get());
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    check(archive_read_open_filename(archive_.get(), file_.c_str(), kBlockBytes) == ARCHIVE_OK);
  }

  // Returns null after the last entry.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    // It warns of names that are not in the locale's encoding, which we take as bytes.
    check(status == ARCHIVE_OK || status == ARCHIVE_WARN);
    return entry;
  }

  void write_entry_to(const fs::path& path) {
    count_unpacked(kBytesPerFile);
    make_folders(path.parent_path());
    AtomicFile output(path);
    std::string block(kBlockBytes, '\0');
    while (const la_ssize_t count = archive_read_data(archive_.get(), block.data(), block.size())) {
      check(count > 0);
      count_unpacked(count);
      output.write(std::string_view(block).substr(0, count));
      bar_.update(archive_filter_bytes(archive_.get(), -1));
    }
    output.commit();
  }

  void copy_unpacked(const fs::path& original, const fs::path& path) {
    const InputFile input(original);
    count_unpacked(kBytesPerFile + input.size());
    make_folders(path.parent_path());
    AtomicFile output(path);
    for (int64_t offset = 0; offset < input.size(); offset += kBlockBytes) {
      output.write(input.read(offset, std::min<int64_t>(kBlockBytes, input.size() - offset)));
    }
    output.commit();
  }

 private:
  void check(bool succeeded) const {
    if (succeeded) return;
    const char* reason = archive_error_string(archive_.get());
    fail("{} is damaged, or no tar or zip archive ({}). Delete it, and copy or download it again",
         file_.string(), reason != nullptr ? reason : "it is cut short");
  }

  // Counts the bytes actually written, since an archive's headers may understate them.
  void count_unpacked(int64_t bytes) {
    unpacked_bytes_ += bytes;
    const int64_t limit = kMaxCompressionRatio * packed_bytes_ + kBytesAlwaysAllowed;
    if (unpacked_bytes_ <= limit) return;
    fail(
        "{} has {}, and unpacks to more than the limit of {}: {} times its size, plus {}. If you "
        "trust it, unpack it yourself and give the folder",
        file_.string(), format_bytes(packed_bytes_), format_bytes(limit), kMaxCompressionRatio,
        format_bytes(kBytesAlwaysAllowed));
  }

  fs::path file_;
  int64_t packed_bytes_;
  int64_t unpacked_bytes_ = 0;
  ProgressBar bar_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
};

// Empty, where libarchive cannot give it in any encoding.
fs::path name_of(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr) name = archive_entry_pathname_utf8(entry);
  return name != nullptr ? name : "";
}

bool leads_outside(const fs::path& name) {
  return name.is_absolute() || std::ranges::any_of(name, [](auto& part) { return part == ".."; });
}

// tar stores a file that has two names once, and the second name as a hard link to the first.
std::optional<fs::path> unpacked_original_of(archive_entry* entry, const fs::path& folder) {
  const char* target = archive_entry_hardlink(entry);
  if (target == nullptr || leads_outside(target) || !is_file(folder / target)) return std::nullopt;
  return folder / target;
}

}  // namespace

// No link is ever made, so a name that looks as if it stays inside does.
std::vector<fs::path> unpack(const fs::path& archive_file, const fs::path& folder) {
  ArchiveReader reader(archive_file);
  make_folders(folder);
  std::vector<fs::path> left_out;
  while (archive_entry* entry = reader.next_entry()) {
    const fs::path name = name_of(entry);
    if (leads_outside(name)) {
      fail(
          "{} holds {}, which would land outside its folder. Get the archive from a source that "
          "you trust, or pack it again with relative names",
          archive_file.string(), name.string());
    }
    const bool is_plain =
        archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
    const std::optional<fs::path> original = unpacked_original_of(entry, folder);
    if (is_plain && name.has_filename()) {
      reader.write_entry_to(folder / name);
    } else if (original && name.has_filename()) {
      reader.copy_unpacked(*original, folder / name);
    } else if (archive_entry_filetype(entry) != AE_IFDIR) {
      log_warning("{}: \"{}\" is left out, as it is a link or has no usable name",
                  archive_file.string(), name.string());
      left_out.push_back(name);
    }
  }
  return left_out;
}

}  // namespace tic
