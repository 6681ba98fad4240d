#include "models/layers/tokens.h"

#include "graph/ops/attention.h"

namespace tic {
namespace {

// All values of each example, as the channels of one pixel.
Value flattened(Value x) {
  const int64_t batch = x.shape()[0];
  return emit(Reshape{{batch, 1, 1, x.type().elements() / batch}}, {x});
}

}  // namespace

Layer as_tokens() {
  return [](const Scope& s, Value patches) {
    const Shape shape = patches.shape();
    const int64_t depth = patches.depth();
    const auto learned = [&](std::string_view name, const Shape& own_shape,
                             Initializer initializer) {
      return s.variable(name, own_shape, initializer, VariableRole::kUndecayed);
    };
    const Value token = learned(kClassToken, {depth}, normal(1e-6F));
    const Value its_position = learned(kClassPosition, {depth}, s.defaults().weights);
    const Value positions =
        learned(kPatchPositions, {shape[1], shape[2], depth}, s.defaults().weights);
    s.variable(kAntialiasPositions, {1}, constant(1), VariableRole::kSetting);

    // With an example flattened, all of these are one bias.
    const Value bias = emit(Concat{}, {token + its_position,
                                       emit(Reshape{{positions.type().elements()}}, {positions})});
    const Value with_room = emit(PadChannels{.before = depth}, {flattened(patches)});
    const Value tokens = emit(Affine{}, {with_room, fill(s.graph(), bias.shape(), 1), bias});
    return emit(Reshape{{shape[0], 1, bias.depth() / depth, depth}}, {tokens});
  };
}

Layer class_token() {
  return [](const Scope&, Value tokens) {
    return emit(SliceChannels{0, tokens.depth()}, {flattened(tokens)});
  };
}

Layer attention(int64_t heads) {
  return [=](const Scope&, Value qkv) { return emit(Attention{heads}, {qkv}); };
}

}  // namespace tic
