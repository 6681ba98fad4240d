#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/layers/layers.h"
#include "models/model_files/entry.h"

// From a file's lists of layers to Layers. They keep nothing of the file but their places in it,
// and fail with those where their input does not fit.
namespace tic {

// The names in one scope. No two differ in case alone, as some become the names of files.
class ScopeNames {
 public:
  // `reserved` are for what the scope adds by itself.
  explicit ScopeNames(const std::vector<std::string>& reserved = {});

  std::string claim(const std::string& name, const Place& place);
  // The first that is free of Conv, Conv_1 and so on, as in Slim.
  std::string claim_numbered(const std::string& stem, const Place& place);

 private:
  std::map<std::string, int> lines_;  // By lower-case name. Zero if it is reserved.
};

// What a list of layers inherits from the blocks that enclose it.
struct LayerContext {
  LayerDefaults defaults;
  int& layers_in_file;       // So far, with repeats.
  bool ends_linear = false;  // Whether its last layer has no activation, unless it names one.
};

// One layer of a list, once for each repeat.
struct LayerEntry {
  Entry options;  // Its title is the layer's kind.
  std::string name;
  LayerContext context;  // `ends_linear` is set only for the last of a list.
};

struct LayerKind {
  std::string_view name;
  std::string_view scope;  // Of a layer that is given no name.
  Entry::Keys keys;        // Besides name and repeat.
  Layer (*read)(const LayerEntry&);
};

std::vector<LayerKind> single_layers();  // conv, max_pool and their like.
std::vector<LayerKind> layer_groups();   // Those that hold other layers.

struct NamedLayer {
  std::string name;
  Layer layer;
};

std::vector<NamedLayer> read_named_layers(const Entry& list, const LayerContext& context,
                                          ScopeNames names);

// One layer, which applies them in turn.
Layer read_layers(const Entry& list, const LayerContext& context, ScopeNames names = ScopeNames());

// Fails where the layer's weights or its output would be absurdly large.
Layer within_limits(const Layer& layer, const Place& place);

// "7 x 7 x 64", for messages.
std::string describe_size(Value x);

}  // namespace tic
