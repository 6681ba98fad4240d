#include "data/image/huffman_table.h"

#include <algorithm>

namespace tic {
namespace {

// An AC code stands for a run of zeros and a value's length, four bits each. With no value, a run
// of 15 is sixteen zeros, and any other ends the block.
HuffmanTable::Symbol symbol_for(HuffmanTable::Kind kind, int code_length, uint8_t meaning) {
  const bool is_ac = kind == HuffmanTable::Kind::kAc;
  const int zeros = is_ac ? meaning >> 4 : 0;
  const int value_length = is_ac ? meaning & 15 : meaning;
  if (value_length > HuffmanTable::kLongestValue) return {};
  const bool ends_block = is_ac && value_length == 0 && zeros != 15;
  return {.bits = static_cast<uint8_t>(code_length + value_length),
          .advance = static_cast<uint8_t>(ends_block ? HuffmanTable::kBlockSize : zeros + 1),
          .value_mask = static_cast<uint16_t>((1 << value_length) - 1)};
}

}  // namespace

std::optional<HuffmanTable> HuffmanTable::make(Kind kind,
                                               std::span<const uint8_t, kLongestCode> counts,
                                               std::span<const uint8_t> meanings) {
  HuffmanTable table;
  const size_t most_symbols = std::min(meanings.size(), table.symbols_.size());
  uint32_t code = 0;
  uint16_t number = 0;
  for (int length = 1; length <= kLongestCode; ++length, code *= 2) {
    const uint8_t count = counts[length - 1];
    if (code + count > 1U << length) return std::nullopt;
    if (size_t{number} + count > most_symbols) return std::nullopt;
    table.by_length_[length] = {.first = code, .count = count, .first_symbol = number};

    for (size_t i = 0; i < count; ++i, ++code, ++number) {
      table.symbols_[number] = symbol_for(kind, length, meanings[number]);
      if (length > kPrefixBits) continue;
      const int prefixes = 1 << (kPrefixBits - length);
      std::fill_n(&table.by_prefix_[code * prefixes], prefixes, table.symbols_[number]);
    }
  }
  return table;
}

HuffmanTable::Symbol HuffmanTable::find_long(uint64_t bits) const {
  for (int length = kPrefixBits + 1; length <= kLongestCode; ++length) {
    const Codes& codes = by_length_[length];
    const uint64_t place = (bits >> (64 - length)) - codes.first;
    if (place < codes.count) return symbols_[codes.first_symbol + place];
  }
  return {};
}

}  // namespace tic
