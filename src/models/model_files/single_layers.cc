#include "models/model_files/layer_defaults.h"
#include "models/model_files/layer_list.h"
#include "models/zoo/mobilenet_parts.h"

namespace tic {
namespace {

constexpr int kMaxDepth = 65'536;
constexpr int kMaxKernel = 32;
constexpr int kMaxStride = 32;

struct NamedPadding {
  std::string_view name;
  Padding padding;
};

constexpr NamedPadding kPaddings[] = {
    {"same", kSame}, {"valid", kValid}, {"centred", kCentred}, {"centered", kCentred}};

// Where the file does not say. Strides and paddings are Slim's.
constexpr Window kConvolution{.size = {3, 3}, .stride = 1, .padding = kSame};
constexpr Window kPool{.size = {2, 2}, .stride = 2, .padding = kValid};

Size read_kernel(const Entry& kernel) {
  const std::vector<Entry> sides =
      kernel.is_list() ? kernel.items("a kernel's side") : std::vector{kernel, kernel};
  if (sides.size() != 2) kernel.place().refuse("kernel should be one number, or [height, width]");
  return {sides[0].whole_number(1, kMaxKernel), sides[1].whole_number(1, kMaxKernel)};
}

Window read_window(const Entry& options, Window window) {
  if (const auto kernel = options.find("kernel")) window.size = read_kernel(*kernel);
  if (const auto stride = options.find("stride")) {
    window.stride = stride->whole_number(1, kMaxStride);
  }
  if (const auto padding = options.find("padding")) {
    window.padding = padding->choice(kPaddings).padding;
  }
  return window;
}

int read_depth(const LayerEntry& entry) {
  return entry.options.at("depth").whole_number(1, kMaxDepth);
}

float number_or(const Entry& options, std::string_view key, double usual, double low, double high) {
  const std::optional<Entry> entry = options.find(key);
  return static_cast<float>(entry ? entry->number(low, high) : usual);
}

LayerDefaults own_defaults(const LayerEntry& entry) {
  LayerDefaults defaults = entry.context.defaults;
  if (entry.context.ends_linear) defaults.activation = kLinear;
  return overridden(defaults, entry.options);
}

Layer if_it_fits(const Window& window, const Entry& options, const Layer& layer) {
  return [=, place = options.place()](const Scope& s, Value x) {
    if (window.padding == kValid &&
        (x.shape()[1] < window.size.height || x.shape()[2] < window.size.width)) {
      place.refuse(
          "a kernel of {} x {} does not fit this layer's input of {}. Use larger pictures, fewer "
          "strides before it, or padding: same",
          window.size.height, window.size.width, describe_size(x));
    }
    return layer(s, x);
  };
}

// `make` takes the kernel and the layer's options.
Layer convolution(const LayerEntry& entry, const auto& make) {
  const Window window = read_window(entry.options, kConvolution);
  const Layer layer =
      make(window.size, LayerOptions{.stride = window.stride, .padding = window.padding});
  return if_it_fits(window, entry.options, with_defaults(own_defaults(entry), {layer}));
}

Layer read_conv(const LayerEntry& entry) {
  return convolution(entry, [&](Size kernel, const LayerOptions& options) {
    return conv(entry.name, read_depth(entry), kernel, options);
  });
}

Layer read_depthwise(const LayerEntry& entry) {
  return convolution(entry, [&](Size kernel, const LayerOptions& options) {
    return depthwise(entry.name, kernel, options);
  });
}

Layer read_separable(const LayerEntry& entry) {
  return convolution(entry, [&](Size kernel, const LayerOptions& options) {
    return separable(entry.name, read_depth(entry), kernel, /*multiplier=*/1, options);
  });
}

Layer read_dense(const LayerEntry& entry) {
  return with_defaults(own_defaults(entry), {dense(entry.name, read_depth(entry))});
}

Layer read_batch_norm(const LayerEntry& entry) {
  LayerDefaults defaults = own_defaults(entry);
  defaults.batch_norm = overridden(defaults.batch_norm.value_or(kFileBatchNorm), entry.options);
  return with_defaults(defaults, {batch_norm(entry.name)});
}

template <Layer (*kMakePool)(const Window&)>
Layer read_pool(const LayerEntry& entry) {
  const Window window = read_window(entry.options, kPool);
  return if_it_fits(window, entry.options, kMakePool(window));
}

Layer read_global_avg_pool(const LayerEntry& /*entry*/) { return global_avg_pool(); }

Layer read_dropout(const LayerEntry& entry) {
  return dropout(entry.name, entry.options.at("keep_prob").number(0.001, 1));
}

// The defaults are CifarNet's.
Layer read_response_norm(const LayerEntry& entry) {
  const Entry& options = entry.options;
  const std::optional<Entry> radius = options.find("radius");
  return local_response_norm({.radius = radius ? radius->whole_number(1, kMaxKernel) : 4,
                              .bias = number_or(options, "bias", 1, 1e-6, 1000),
                              .alpha = number_or(options, "alpha", 0.001 / 9, 0, 1000),
                              .beta = number_or(options, "beta", 0.75, 0, 10)});
}

Layer read_squeeze_excite(const LayerEntry& entry) {
  const auto gate = [](const Scope& s, Value x) { return mobilenet::squeeze_excite(s, x); };
  return with_defaults(own_defaults(entry), {in_scope(entry.name, {gate})});
}

}  // namespace

std::vector<LayerKind> single_layers() {
  const Entry::Keys pool = {"kernel", "stride", "padding"};
  const Entry::Keys filter = {"kernel",     "stride",     "padding",
                              "activation", "batch_norm", "initializer"};
  Entry::Keys deep_filter = filter;
  deep_filter.insert(deep_filter.begin(), "depth");
  return {{"conv", "Conv", deep_filter, read_conv},
          {"depthwise", "Depthwise", filter, read_depthwise},
          {"separable", "Separable", deep_filter, read_separable},
          {"dense", "Dense", {"depth", "activation", "batch_norm", "initializer"}, read_dense},
          {"batch_norm", "BatchNorm", {"activation", "decay", "epsilon", "gamma"}, read_batch_norm},
          {"max_pool", "MaxPool", pool, read_pool<max_pool>},
          {"avg_pool", "AvgPool", pool, read_pool<avg_pool>},
          {"global_avg_pool", "GlobalAvgPool", {}, read_global_avg_pool},
          {"dropout", "Dropout", {"keep_prob"}, read_dropout},
          {"local_response_norm",
           "ResponseNorm",
           {"radius", "bias", "alpha", "beta"},
           read_response_norm},
          {"squeeze_excite", "SqueezeExcite", {"initializer"}, read_squeeze_excite}};
}

}  // namespace tic
