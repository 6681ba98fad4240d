#pragma once

#include <any>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "graph/value.h"

namespace tic {

// What a gradient rule sees of its node.
struct Backward {
  Values inputs;
  Values outputs;
  Values output_gradients;
};

// An op is a struct whose fields are its attributes, and which knows no device. It has
//   kName;
//   infer(input types), which gives the output types;
//   gradient(backward), if it is differentiable: a value, or none, for each leading input;
//   kInPlace, if output k may be written over input k.
template <typename T>
concept OpStruct = requires(const T& op, const Types& inputs) {
  { T::kName } -> std::convertible_to<std::string_view>;
  { op.infer(inputs) } -> std::same_as<Types>;
};

// Holds any such struct.
class Op {
 public:
  template <OpStruct T>
  Op(T op)
      : op_(std::move(op)),
        name_(T::kName),
        in_place_(requires { requires T::kInPlace; }),
        infer_([](const Op& self, const Types& inputs) { return self.as<T>()->infer(inputs); }),
        gradient_(gradient_of<T>) {}

  std::string_view name() const { return name_; }
  bool in_place() const { return in_place_; }
  Types infer(const Types& inputs) const { return infer_(*this, inputs); }
  Values gradient(const Backward& backward) const { return gradient_(*this, backward); }

  // The struct inside, or null if it is of another kind.
  template <OpStruct T>
  const T* as() const {
    return std::any_cast<T>(&op_);
  }

  template <OpStruct... Ts>
  bool is_any_of() const {
    return ((as<Ts>() != nullptr) || ...);
  }

 private:
  template <OpStruct T>
  static Values gradient_of(const Op& self, [[maybe_unused]] const Backward& backward) {
    if constexpr (requires { &T::gradient; }) {
      return self.as<T>()->gradient(backward);
    } else {
      fail("internal error: the op {} has no gradient", self.name());
    }
  }

  std::any op_;
  std::string_view name_;
  bool in_place_;
  Types (*infer_)(const Op&, const Types&);
  Values (*gradient_)(const Op&, const Backward&);
};

}  // namespace tic
