#include "kernels/cpu/attention/attention.h"

#include <algorithm>

#include "kernels/cpu/attention/packed_matrix.h"
#include "kernels/cpu/copy.h"
#include "kernels/cpu/parallel.h"
#include "kernels/cpu/pixel_io.h"
#include "kernels/cpu/softmax.h"

namespace tic::kernels::cpu {
namespace {

using formulas::AttentionShape;
using formulas::Range;
using enum AttentionShape::Part;

// Queries in a block: enough to pay for streaming the keys, and their scores stay in cache.
constexpr int64_t kBlock = 8 * kRowsPerBlock;

// One worker's scratch memory, and what it does to one head of one image.
class HeadJob {
 public:
  HeadJob(const SelfAttention& attention, ScratchAllocator& memory)
      : shape_(attention.shape),
        element_(attention.element),
        no_sums_(memory.take<std::byte>(0), /*part=*/0, /*channels=*/0),
        of_all_tokens_(memory.take_rows(tokens(), depth())),
        transposed_(memory.take_rows(depth(), tokens())),
        transposed_keys_(attention.factors, depth(), tokens(), kBlock, memory),
        transposed_values_(attention.factors, depth(), tokens(), kBlock, memory),
        keys_or_values_(attention.factors, tokens(), depth(), kBlock, memory),
        dkeys_(attention.factors, tokens(), depth(), kBlock, memory),
        dvalues_(attention.factors, tokens(), depth(), kBlock, memory),
        queries_(memory.take_rows(kBlock, depth())),
        results_(memory.take_rows(kBlock, depth())),
        weights_(memory.take_rows(kBlock, tokens())),
        dweights_(memory.take_rows(kBlock, tokens())) {}

  // Heads count through the batch.
  void start(int64_t head, const void* qkv) {
    image_ = head / shape_.heads;
    head_ = head % shape_.heads;
    qkv_ = {qkv, kParts * shape_.depth(), element_};
    load_all(kKeys);
    pack_transposed(transposed_keys_);
  }

  void forward(void* y) {
    const Sink result{y, shape_.depth(), element_};
    load_all(kValues);
    keys_or_values_.pack(of_all_tokens_);
    for_each_block([&](Range block) {
      weigh_tokens(block);
      keys_or_values_.multiply(length(block), weights_, results_);
      result.store(run_of(block), results_, no_sums_);
    });
  }

  void backward(const void* dy, void* dqkv) {
    const Source dresult{dy, shape_.depth(), element_};
    const Sink gradients{dqkv, qkv_.depth, element_};
    keys_or_values_.pack(of_all_tokens_);  // The keys, which `start` left there.
    load_all(kValues);
    pack_transposed(transposed_values_);

    for_each_block([&](Range block) {
      const int64_t count = length(block);
      weigh_tokens(block);
      dresult.load(run_of(block), results_);
      dvalues_.add(count, weights_, results_);
      transposed_values_.multiply(count, results_, dweights_);
      softmax_rows_grad(count, tokens(), shape_.scale(), weights_, dweights_);
      dkeys_.add(count, dweights_, queries_);
      keys_or_values_.multiply(count, dweights_, results_);
      gradients.store(run_of(block, kQueries), results_, no_sums_);
    });

    dkeys_.take(of_all_tokens_);
    gradients.store(run_of({0, tokens()}, kKeys), of_all_tokens_, no_sums_);
    dvalues_.take(of_all_tokens_);
    gradients.store(run_of({0, tokens()}, kValues), of_all_tokens_, no_sums_);
  }

 private:
  int64_t tokens() const { return shape_.tokens; }
  int64_t depth() const { return shape_.head_depth; }

  Run run_of(Range some_tokens, int part = 0) const {
    const int64_t first = shape_.first_channel(part, head_);
    return {image_ * tokens() + some_tokens.begin, length(some_tokens), {first, first + depth()}};
  }

  template <typename Visit>
  void for_each_block(const Visit& visit) const {
    for (int64_t first = 0; first < tokens(); first += kBlock) {
      visit(Range{first, std::min(first + kBlock, tokens())});
    }
  }

  void load_all(int part) const { qkv_.load(run_of({0, tokens()}, part), of_all_tokens_); }

  void pack_transposed(const PackedMatrix& matrix) const {
    transpose_rows(tokens(), depth(), of_all_tokens_, transposed_);
    matrix.pack(transposed_);
  }

  void weigh_tokens(Range block) const {
    qkv_.load(run_of(block, kQueries), queries_);
    transposed_keys_.multiply(length(block), queries_, weights_);
    softmax_rows(length(block), tokens(), shape_.scale(), weights_);
  }

  AttentionShape shape_;
  Element element_;
  ChannelSums no_sums_;
  Source qkv_;
  int64_t image_ = 0;
  int64_t head_ = 0;

  Rows of_all_tokens_;
  Rows transposed_;
  PackedMatrix transposed_keys_;
  PackedMatrix transposed_values_;
  PackedMatrix keys_or_values_;  // The values going forward, and the keys going backward.
  SumOfProducts dkeys_;
  SumOfProducts dvalues_;

  // Of one block.
  Rows queries_;
  Rows results_;
  Rows weights_;
  Rows dweights_;
};

size_t job_bytes(const SelfAttention& attention) {
  ScratchAllocator counter;
  const HeadJob job(attention, counter);
  return counter.taken();
}

template <typename Work>
void for_each_head(const SelfAttention& attention, const void* qkv, std::byte* scratch,
                   const Work& work) {
  const AttentionShape& shape = attention.shape;
  const size_t bytes = job_bytes(attention);
  parallel_for(shape.batch * shape.heads, shape.tokens * shape.head_depth, [&](const Share& share) {
    ScratchAllocator memory(scratch + share.worker * bytes);
    HeadJob job(attention, memory);
    for (int64_t head = share.begin; head < share.end; ++head) {
      job.start(head, qkv);
      work(job);
    }
  });
}

}  // namespace

size_t SelfAttention::scratch_bytes() const { return worker_count() * job_bytes(*this); }

void SelfAttention::forward(const void* qkv, void* y, std::byte* scratch) const {
  for_each_head(*this, qkv, scratch, [=](HeadJob& job) { job.forward(y); });
}

void SelfAttention::backward(const void* dy, const void* qkv, void* dqkv,
                             std::byte* scratch) const {
  for_each_head(*this, qkv, scratch, [=](HeadJob& job) { job.backward(dy, dqkv); });
}

}  // namespace tic::kernels::cpu
