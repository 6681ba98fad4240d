#include "runtime/kernel.h"

#include "base/text.h"

namespace tic {
namespace {

std::string shapes_of(const Types& types) {
  constexpr size_t kMostListed = 20;
  if (types.size() > kMostListed) return count_of(types.size(), "tensor");
  std::vector<std::string> shapes;
  for (const TensorType& type : types) shapes.push_back(to_string(type.shape));
  return join(shapes, ", ");
}

}  // namespace

size_t Signature::bytes() const {
  size_t total = 0;
  for (const TensorType& type : in) total += type.bytes();
  for (const TensorType& type : out) total += type.bytes();
  return total;
}

std::string describe(std::string_view op, const Signature& types) {
  return fmt::format("{} {} -> {}", op, shapes_of(types.in), shapes_of(types.out));
}

void KernelTable::borrow_all(const KernelTable& other, Adapter adapt) {
  for (const auto& [name, preparer] : other.preparers_) {
    preparers_[name] = [adapt, prepare = preparer](const Op& op, const Signature& types) {
      return adapt(types, std::bind_front(prepare, op));
    };
  }
}

std::vector<std::string_view> KernelTable::op_names() const {
  std::vector<std::string_view> names;
  names.reserve(preparers_.size());
  for (const auto& [name, preparer] : preparers_) names.push_back(name);
  return names;
}

}  // namespace tic
