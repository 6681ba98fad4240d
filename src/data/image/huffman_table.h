#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace tic {

// One of a sequential JPEG's Huffman tables (ITU T.81, annexes C and F), laid out so that one
// look-up gives all that decoding a coefficient needs.
class HuffmanTable {
 public:
  enum class Kind { kDc, kAc };

  static constexpr int kLongestCode = 16;
  static constexpr int kLongestValue = 11;  // With samples of eight bits.
  static constexpr int kBlockSize = 64;

  // A code, and the value that follows it.
  struct Symbol {
    uint8_t bits = 0;         // Of the two together. Zero: there is no such code.
    uint8_t advance = 0;      // Through the block: the zeros before the value, and one.
    uint16_t value_mask = 0;  // A one for each of the value's bits.
  };

  // From how many codes have each length, and what they stand for, as the file has them. Nothing if
  // the codes do not fit their lengths.
  static std::optional<HuffmanTable> make(Kind kind, std::span<const uint8_t, kLongestCode> counts,
                                          std::span<const uint8_t> meanings);

  // The symbol whose code begins at the highest bit.
  Symbol find(uint64_t bits) const {
    const Symbol symbol = by_prefix_[bits >> (64 - kPrefixBits)];
    if (symbol.bits != 0) [[likely]] {
      return symbol;
    }
    return find_long(bits);
  }

 private:
  // Nearly all codes in use are this short, and a picture's tables still fit the first cache.
  static constexpr int kPrefixBits = 10;

  // Codes of one length are consecutive numbers.
  struct Codes {
    uint32_t first = 0;
    uint16_t count = 0;
    uint16_t first_symbol = 0;
  };

  Symbol find_long(uint64_t bits) const;

  std::array<Symbol, 1 << kPrefixBits> by_prefix_;
  std::array<Codes, kLongestCode + 1> by_length_;
  std::array<Symbol, 256> symbols_;
};

}  // namespace tic
