#include "tests/models/model_files/built_model.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

auto building(const std::string& yaml, int side = 8) {
  return [=] { BuiltModel(model_from(yaml), {1, side, side, 3}); };
}

// They start on line 5.
auto with_layers(const std::string& layers, int side = 8) {
  return building("name: Net\nheads: [name: Out]\ntrunk:\n layers:\n" + layers, side);
}

TEST(Mistakes, InALayerGiveItsLine) {
  EXPECT_THAT(with_layers(" - max_pool\n - conf: {depth: 3}"),
              fails_with("f.yaml, line 6: conf", "Did you mean conv?"));
  EXPECT_THAT(with_layers(" - conv:\n    depth: 3\n    kernal: 3"),
              fails_with("line 7", "Did you mean kernel?"));
  EXPECT_THAT(with_layers(" - conv:\n   depth: 3"), fails_with("line 6", "indent it further"));
  EXPECT_THAT(with_layers(" - conv: {depth:3}"), fails_with("line 5", "space after its colon"));
  EXPECT_THAT(with_layers(" - conv"), fails_with("line 5", "needs the key depth"));
  EXPECT_THAT(with_layers(" - conv: 32"), fails_with("line 5", "conv should be a map"));
  EXPECT_THAT(with_layers(" - conv:\n    depth: 0"),
              fails_with("line 6", "from 1 to 65,536", "\"0\""));
  EXPECT_THAT(with_layers(" - conv: {depth: 3, kernel: [1, 2, 3]}"),
              fails_with("line 5", "[height, width]"));
  EXPECT_THAT(with_layers(" - conv: {depth: 3, activation: mish}"), fails_with("line 5", "relu6"));
  EXPECT_THAT(with_layers(" - dropout: {keep_prob: .nan}"), fails_with("line 5", "a number"));
  EXPECT_THAT(with_layers(" - flatten"), fails_with("line 5", "flatten their input"));
  EXPECT_THAT(with_layers(" - max_pool: {name: a/b}"), fails_with("line 5", "letters, digits"));
  EXPECT_THAT(with_layers(" - max_pool: {name: A}\n - max_pool: {name: a}"),
              fails_with("line 6", "taken on line 5"));
  EXPECT_THAT(with_layers(" - branches:\n    paths:\n    - max_pool\n    - []"),
              fails_with("line 7", "list of layers"));
}

TEST(Mistakes, InShapesGiveTheLineAndTheSizes) {
  EXPECT_THAT(with_layers(" - max_pool\n - max_pool: {kernel: 5}"),
              fails_with("line 6", "5 x 5", "4 x 4 x 3"));
  EXPECT_THAT(with_layers(" - branches:\n    paths:\n    - []\n    - [max_pool]"),
              fails_with("line 8", "4 x 4 x 3", "8 x 8 x 3"));
  EXPECT_THAT(with_layers(" - branches: {join: add, paths: [[], [conv: {depth: 4}]]}"),
              fails_with("line 5", "depth"));
  EXPECT_THAT(with_layers(" - residual: {layers: [conv: {depth: 3, padding: valid}]}"),
              fails_with("line 5", "6 x 6 x 3"));
  EXPECT_THAT(building("name: Net\nheads: [name: Out]\ntrunk: {model: vgg_a}"),
              fails_with("line 3", "8 px are too few"));
}

TEST(Mistakes, AtTheTopGiveTheirLine) {
  EXPECT_THAT(building(""), fails_with("line 1", "needs the key name"));
  EXPECT_THAT(building("name: Net\nheads: []"), fails_with("line 2", "from 1 to"));
  EXPECT_THAT(building("novelty: 1\nversion: 2"), fails_with("line 2", "up to version 1"));
  EXPECT_THAT(building("name: Net\nheads:\n- name: A\n- name: A"),
              fails_with("line 4", "taken on line 3"));
  EXPECT_THAT(building("name: Net\nheads:\n- {name: A, layers: [dense: {name: Logits, depth: 2}]}"),
              fails_with("line 3", "reserved"));
  EXPECT_THAT(building("name: Net\npreprocessing: vg\nheads: [name: A]"),
              fails_with("line 2", "Did you mean vgg?"));
  EXPECT_THAT(building("name: Net\ntrunk:\n model: lenet\n end_point: pool9"),
              fails_with("line 4", "pool1, pool2, fc3"));
  EXPECT_THAT(building("name: LeNet\ntrunk: {model: lenet}"),
              fails_with("line 1", "scope of the trunk"));
  EXPECT_THAT(
      building(
          "name: Net\ntrunk: {model: lenet, end_point: pool1}\nheads: [{name: A, from: pool2}]"),
      fails_with("line 3", "no layer or end point pool2"));
}

TEST(Mistakes, OfSizeMeetALimit) {
  EXPECT_THAT(with_layers(" - block: {repeat: 1000, layers: [block: {repeat: 1000, layers: []}]}"),
              fails_with("line 5", "2,000 layers"));
  EXPECT_THAT(with_layers(" - conv: {depth: 65536}", 8192),
              fails_with("line 5", "8192 x 8192 x 65536"));
  EXPECT_THAT(with_layers(" - dense: {depth: 65536}", 224),
              fails_with("line 5", "Net/Trunk/Dense/weights"));
  EXPECT_THAT(with_layers(" - branches: {repeat: 100, paths: [[], []]}"),
              fails_with("line 5", "limit"));
}

}  // namespace
}  // namespace tic
