#include "backends/reference/reference_device.h"

#include "backends/reference/families.h"

namespace tic {

KernelTable reference_kernels() {
  KernelTable table;
  reference::add_attention(table);
  reference::add_basic(table);
  reference::add_convolution(table);
  reference::add_detection(table);
  reference::add_image(table);
  reference::add_loss(table);
  reference::add_normalization(table);
  reference::add_pooling(table);
  reference::add_quantization(table);
  reference::add_update(table);
  return table;
}

}  // namespace tic
