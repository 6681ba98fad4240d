#include "kernels/cpu/convolution/onednn_products.h"

#include <dnnl.hpp>

#include <algorithm>

namespace tic::kernels::cpu {
namespace {

using Description = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

const dnnl::engine& engine() {
  static const dnnl::engine only(dnnl::engine::kind::cpu, 0);
  return only;
}

// Each instruction set has the bits of those that it includes.
bool has(dnnl::cpu_isa wanted) {
  const auto bits = static_cast<unsigned>(wanted);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

// With scratch memory of its own, a primitive could not serve two threads at once.
dnnl::primitive_attr with_our_scratch() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

dnnl::primitive_attr accumulating() {
  dnnl::post_ops after;
  after.append_sum();
  dnnl::primitive_attr attributes = with_our_scratch();
  attributes.set_post_ops(after);
  return attributes;
}

dnnl::matmul::primitive_desc plan_product(const Description& a, const Description& b,
                                          const Description& out,
                                          const dnnl::primitive_attr& attributes) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), a, b, out, attributes};
#else
  return {dnnl::matmul::desc(a, b, out), attributes, engine()};
#endif
}

// A primitive, with the descriptions that asking it for would take longer than a small product.
template <typename Primitive>
struct Prepared {
  explicit Prepared(const typename Primitive::primitive_desc& plan)
      : primitive(plan),
        source(plan.src_desc()),
        weights(plan.query_md(dnnl::query::weights_md)),
        destination(plan.dst_desc()),
        scratch(plan.scratchpad_desc()) {}

  void run(const void* from, const void* factor, void* to, std::byte* memory) const {
    thread_local const dnnl::stream stream(engine());
    const auto at = [](const Description& description, const void* data) {
      return dnnl::memory(description, engine(), const_cast<void*>(data));
    };
    std::unordered_map<int, dnnl::memory> arguments = {{DNNL_ARG_SRC, at(source, from)},
                                                       {DNNL_ARG_DST, at(destination, to)},
                                                       {DNNL_ARG_SCRATCHPAD, at(scratch, memory)}};
    if (factor != nullptr) arguments[DNNL_ARG_WEIGHTS] = at(weights, factor);
    primitive.execute(stream, arguments);
  }

  Primitive primitive;
  Description source;
  Description weights;
  Description destination;
  Description scratch;
};

}  // namespace

bool has_amx() { return has(dnnl::cpu_isa::avx512_core_amx); }
bool has_onednn_bfloat16() { return has(dnnl::cpu_isa::avx512_core_bf16); }

struct OneDnnProducts::Primitives {
  Primitives(int64_t rows, int64_t inner, int64_t columns)
      : multiply(plan_product({{rows, inner}, Type::bf16, Order::ab},
                              {{inner, columns}, Type::bf16, Order::any},
                              {{rows, columns}, Type::f32, Order::ab}, with_our_scratch())),
        correlate(plan_product({{inner, rows}, Type::bf16, Order::ba},
                               {{rows, columns}, Type::bf16, Order::ab},
                               {{inner, columns}, Type::f32, Order::ab}, accumulating())),
        pack({engine(), Description({inner, columns}, Type::f32, Order::ab), engine(),
              multiply.weights, with_our_scratch()}) {}

  Prepared<dnnl::matmul> multiply;
  Prepared<dnnl::matmul> correlate;
  Prepared<dnnl::reorder> pack;
};

OneDnnProducts::OneDnnProducts(int64_t rows, int64_t inner, int64_t columns)
    : primitives_(std::make_unique<Primitives>(rows, inner, columns)) {}

OneDnnProducts::~OneDnnProducts() = default;

size_t OneDnnProducts::packed_weights_bytes() const {
  return primitives_->multiply.weights.get_size();
}

size_t OneDnnProducts::scratch_bytes() const {
  const auto& [multiply, correlate, pack] = *primitives_;
  return std::max(
      {multiply.scratch.get_size(), correlate.scratch.get_size(), pack.scratch.get_size()});
}

void OneDnnProducts::pack_weights(const float* weights, void* packed, std::byte* scratch) const {
  primitives_->pack.run(weights, nullptr, packed, scratch);
}

void OneDnnProducts::multiply(const void* a, const void* packed, float* out,
                              std::byte* scratch) const {
  primitives_->multiply.run(a, packed, out, scratch);
}

void OneDnnProducts::correlate(const void* a, const void* b, float* sums,
                               std::byte* scratch) const {
  primitives_->correlate.run(a, b, sums, scratch);
}

}  // namespace tic::kernels::cpu
