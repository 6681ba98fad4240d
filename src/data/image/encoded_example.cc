#include "data/image/encoded_example.h"

namespace tic {

std::string EncodedExample::target_bytes() const {
  std::string all;
  for (const Tensor& target : targets) {
    all.append(reinterpret_cast<const char*>(target.data()), target.type().bytes());
  }
  return all;
}

}  // namespace tic
