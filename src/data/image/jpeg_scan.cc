#include "data/image/jpeg_scan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "io/bytes.h"

namespace tic {
namespace {

using Symbol = HuffmanTable::Symbol;

constexpr int kBlockSize = HuffmanTable::kBlockSize;
constexpr int kLongestSymbol = HuffmanTable::kLongestCode + HuffmanTable::kLongestValue;

// For each place on the zigzag, its place in the block. A symbol may step past the end, and then
// writes the last coefficient, as in libjpeg. So the end of a block needs no branch of its own.
constexpr auto kNaturalOrder = [] {
  constexpr int kSide = 8;
  std::array<uint8_t, 2 * kBlockSize> order{};
  order.fill(kBlockSize - 1);
  int place = 0;
  for (int diagonal = 0; diagonal < 2 * kSide - 1; ++diagonal) {
    for (int i = 0; i <= diagonal; ++i) {
      const int row = diagonal % 2 == 1 ? i : diagonal - i;
      const int column = diagonal - row;
      if (row < kSide && column < kSide) order[place++] = row * kSide + column;
    }
  }
  return order;
}();

// The values of each length in turn, by their bits. Those whose first bit is zero are negative.
constexpr auto kValues = [] {
  std::array<int16_t, 2 << HuffmanTable::kLongestValue> values{};
  for (int length = 1; length <= HuffmanTable::kLongestValue; ++length) {
    const int mask = (1 << length) - 1;
    for (int bits = 0; bits <= mask; ++bits) {
      values[mask + bits] = static_cast<int16_t>(2 * bits < mask ? bits - mask : bits);
    }
  }
  return values;
}();

// Reads from the highest bit of each byte. It loads eight bytes at a time, with no check.
class BitReader {
 public:
  static constexpr int kBitsAfterRefill = 56;

  BitReader(const char* data, size_t bits_read) : data_(data), next_(data + bits_read / 8) {
    refill();
    drop(bits_read % 8);
  }

  void refill() {
    const uint64_t loaded = __builtin_bswap64(from_bytes<uint64_t>({next_, sizeof(uint64_t)}));
    bits_ |= loaded >> count_;
    next_ += (63 - count_) / 8;
    count_ |= kBitsAfterRefill;
  }

  uint64_t bits() const { return bits_; }
  size_t bits_read() const { return 8 * (next_ - data_) - count_; }

  int16_t take_value(Symbol symbol) {
    const uint64_t mask = symbol.value_mask;
    const uint64_t value_bits = (bits_ >> (64 - symbol.bits)) & mask;
    drop(symbol.bits);
    return kValues[mask + value_bits];
  }

 private:
  void drop(unsigned count) {
    bits_ <<= count;
    count_ -= count;
  }

  const char* data_;
  const char* next_;
  uint64_t bits_ = 0;
  unsigned count_ = 0;
};

// False for a code that does not exist. A block's DC is stored as a change from the last one's, so
// even a block that is not kept has to pass it on.
template <bool kKeeps>
bool decode_block(BitReader& reader, const JpegScan::Component& component, int16_t& last_dc,
                  int16_t* block) {
  reader.refill();
  const Symbol dc = component.dc.find(reader.bits());
  if (dc.bits == 0) return false;
  last_dc += reader.take_value(dc);
  if constexpr (kKeeps) block[0] = last_dc;

  int64_t place = 0;
  const auto take_ac = [&] {
    const Symbol symbol = component.ac.find(reader.bits());
    if (symbol.bits == 0) return false;
    [[maybe_unused]] const int16_t value = reader.take_value(symbol);
    place += symbol.advance;
    if constexpr (kKeeps) block[kNaturalOrder[place]] = value;
    return place < kBlockSize - 1;
  };
  static_assert(2 * kLongestSymbol <= BitReader::kBitsAfterRefill);
  while (take_ac()) {
    reader.refill();
    if (!take_ac()) break;
  }
  return place >= kBlockSize - 1;
}

}  // namespace

std::optional<JpegScan> JpegScan::open(std::string_view bytes, Layout layout) {
  constexpr uint8_t kFirstRestart = 0xd0;
  constexpr size_t kRestartMarkers = 8;

  // Bounds are checked once a unit, so the padding is the most that a unit can read.
  size_t padding = 2 * sizeof(uint64_t);
  for (const Component& component : layout.components) {
    padding += component.blocks * kBlockSize * kLongestSymbol / 8;
  }

  JpegScan scan;
  scan.data_.reserve(bytes.size() + padding);
  while (true) {
    const size_t escape = bytes.find('\xff');
    if (escape == std::string_view::npos || escape + 1 == bytes.size()) return std::nullopt;
    const uint8_t marker = bytes[escape + 1];
    const bool is_stuffing = marker == 0;
    scan.data_ += bytes.substr(0, is_stuffing ? escape + 1 : escape);
    bytes.remove_prefix(escape + 2);
    if (is_stuffing) continue;

    const bool restarts = marker == kFirstRestart + scan.interval_ends_.size() % kRestartMarkers;
    scan.interval_ends_.push_back(scan.data_.size());
    if (!restarts) break;
  }
  scan.data_.append(padding, '\0');
  scan.last_dc_.resize(layout.components.size());
  scan.wanted_end_ = layout.units_per_row;
  scan.layout_ = std::move(layout);
  return scan;
}

void JpegScan::want_only_columns(int64_t left, int64_t right) {
  wanted_begin_ = left / layout_.unit_width;
  wanted_end_ = (right + layout_.unit_width - 1) / layout_.unit_width;
}

void JpegScan::decode_unit(Block* const* blocks) {
  if (units_in_interval_ > 0 && units_in_interval_ == layout_.units_per_interval) {
    start_next_interval();
  }
  if (met_a_flaw_) return;
  const bool is_wanted = blocks != nullptr && column_ >= wanted_begin_ && column_ < wanted_end_;
  if (++column_ == layout_.units_per_row) column_ = 0;
  ++units_in_interval_;

  BitReader reader(data_.data(), bits_read_);
  int16_t* last_dc = last_dc_.data();
  for (const Component& component : layout_.components) {
    for (int i = 0; i < component.blocks; ++i) {
      const bool is_valid = is_wanted ? decode_block<true>(reader, component, *last_dc, **blocks++)
                                      : decode_block<false>(reader, component, *last_dc, nullptr);
      if (!is_valid) met_a_flaw_ = true;
    }
    ++last_dc;
  }
  bits_read_ = reader.bits_read();
  if (bits_read_ > 8 * interval_ends_[interval_]) met_a_flaw_ = true;
}

void JpegScan::start_next_interval() {
  const size_t end = interval_ends_[interval_];
  if ((bits_read_ + 7) / 8 != end || interval_ + 1 == interval_ends_.size()) {
    met_a_flaw_ = true;
    return;
  }
  ++interval_;
  units_in_interval_ = 0;
  bits_read_ = 8 * end;
  std::ranges::fill(last_dc_, 0);
}

}  // namespace tic
