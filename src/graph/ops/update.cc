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

Tensor cut_into_pieces(const std::vector<Span>& spans) {
  using formulas::kMostValuesInAPiece;
  using formulas::Piece;
  std::vector<Piece> pieces;
  for (int64_t begin = 0; const Span& span : spans) {
    const int64_t count = (span.length + kMostValuesInAPiece - 1) / kMostValuesInAPiece;
    const int64_t first = std::ssize(pieces);
    const formulas::Range peers{first, span.has_trust_ratio ? first + count : first};
    for (const int64_t end = begin + span.length; begin < end; begin = pieces.back().values.end) {
      pieces.push_back({{begin, std::min(begin + kMostValuesInAPiece, end)}, peers});
    }
  }
  Tensor table =
      Tensor::zeros({DType::kInt64, {std::ssize(pieces), sizeof(Piece) / sizeof(int64_t)}});
  std::ranges::copy(pieces, reinterpret_cast<Piece*>(table.data()));
  return table;
}

}  // namespace tic
