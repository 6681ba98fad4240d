#include "data/datasets/example_history.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <iterator>

#include "io/crc32c.h"

// The file is 64-bit little-endian words: the signature, the fraction as a double, the counts of
// trained and of held-out hashes, those hashes, and the CRC32C of all that comes before it.
namespace tic {
namespace {

constexpr std::string_view kHistorySignature = "TICEXMP1";
constexpr size_t kHeaderWords = 4;

static_assert(std::endian::native == std::endian::little);

std::string_view bytes_of_words(const std::vector<uint64_t>& words, size_t count) {
  return {reinterpret_cast<const char*>(words.data()), count * sizeof(uint64_t)};
}

void add_hashes(const Fingerprints& fingerprints, const Indices& indices,
                std::vector<uint64_t>& hashes) {
  const auto known = std::ssize(hashes);
  for (const int64_t index : indices) {
    for (const uint64_t hash : {fingerprints[index].contents, fingerprints[index].path}) {
      if (hash != 0) hashes.push_back(hash);
    }
  }
  std::sort(hashes.begin() + known, hashes.end());
  std::inplace_merge(hashes.begin(), hashes.begin() + known, hashes.end());
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
}

}  // namespace

ExampleHistory ExampleHistory::parse(std::string_view bytes, const std::string& file_name) {
  std::vector<uint64_t> words(std::max(bytes.size() / sizeof(uint64_t), kHeaderWords + 1));
  std::memcpy(words.data(), bytes.data(), bytes.size() - bytes.size() % sizeof(uint64_t));
  const size_t hashes = words.size() - kHeaderWords - 1;
  if (!bytes.starts_with(kHistorySignature) || words[2] > hashes || words[3] != hashes - words[2] ||
      words.back() != crc32c(bytes_of_words(words, words.size() - 1))) {
    fail("{} is damaged. Restore it from a copy, such as the one in the run's best/", file_name);
  }
  ExampleHistory history;
  history.fraction_ = std::bit_cast<double>(words[1]);
  const auto first_held_out = words.begin() + kHeaderWords + words[2];
  history.trained_.assign(words.begin() + kHeaderWords, first_held_out);
  history.held_out_.assign(first_held_out, words.end() - 1);
  return history;
}

bool ExampleHistory::is_one(const InputFile& file) {
  const auto length = std::ssize(kHistorySignature);
  return file.size() >= length && file.read(0, length) == kHistorySignature;
}

std::string ExampleHistory::serialize() const {
  std::vector<uint64_t> words = {0, std::bit_cast<uint64_t>(fraction_), trained_.size(),
                                 held_out_.size()};
  std::memcpy(words.data(), kHistorySignature.data(), kHistorySignature.size());
  words.insert(words.end(), trained_.begin(), trained_.end());
  words.insert(words.end(), held_out_.begin(), held_out_.end());
  words.push_back(crc32c(bytes_of_words(words, words.size())));
  return std::string(bytes_of_words(words, words.size()));
}

Use ExampleHistory::use_of(uint64_t hash) const {
  if (std::ranges::binary_search(trained_, hash)) return Use::kTrained;
  return std::ranges::binary_search(held_out_, hash) ? Use::kHeldOut : Use::kNone;
}

std::vector<Use> ExampleHistory::uses_of(const Fingerprints& fingerprints) const {
  std::vector<Use> uses(fingerprints.size(), Use::kNone);
  if (empty()) return uses;
  for (size_t k = 0; k < uses.size(); ++k) {
    uses[k] = use_of(fingerprints[k].contents);
    if (uses[k] == Use::kNone) uses[k] = use_of(fingerprints[k].path);
  }
  for (const Indices& identical : identical_examples(fingerprints)) {
    Use max_use = Use::kNone;
    for (const int64_t index : identical) max_use = std::max(max_use, uses[index]);
    for (const int64_t index : identical) uses[index] = max_use;
  }
  return uses;
}

void ExampleHistory::add(const Fingerprints& fingerprints, const Indices& trained,
                         const Indices& held_out, double fraction) {
  add_hashes(fingerprints, trained, trained_);
  add_hashes(fingerprints, held_out, held_out_);
  std::erase_if(held_out_,
                [&](uint64_t hash) { return std::ranges::binary_search(trained_, hash); });
  fraction_ = fraction;
}

}  // namespace tic
