#include "graph/ops/update.h"

#include <algorithm>

#include "kernels/formulas/norms.h"

namespace tic {

int ApplyUpdate::slots() const {
  return std::visit([]<typename Rule>(const Rule&) { return Rule::kSlots; }, rule);
}

int ApplyUpdate::powers() const {
  return std::visit([]<typename Rule>(const Rule&) { return Rule::kPowers; }, rule);
}

Types ApplyUpdate::infer(const Types& in) const {
  ensure(in.size() == 3 + slots() + powers(), "an update gets its rule's slots and powers");
  return Types(1 + slots(), in[0]);
}

Tensor split_into_chunks(const std::vector<Span>& spans) {
  using formulas::Chunk;
  using formulas::kMaxChunkSize;
  std::vector<Chunk> chunks;
  for (int64_t begin = 0; const Span& span : spans) {
    const int64_t count = (span.length + kMaxChunkSize - 1) / kMaxChunkSize;
    const int64_t first = std::ssize(chunks);
    const formulas::Range norm_chunks{first, span.has_trust_ratio ? first + count : first};
    for (const int64_t end = begin + span.length; begin < end; begin = chunks.back().values.end) {
      chunks.push_back({{begin, std::min(begin + kMaxChunkSize, end)}, norm_chunks});
    }
  }
  Tensor table =
      Tensor::zeros({DType::kInt64, {std::ssize(chunks), sizeof(Chunk) / sizeof(int64_t)}});
  std::ranges::copy(chunks, reinterpret_cast<Chunk*>(table.data()));
  return table;
}

}  // namespace tic
