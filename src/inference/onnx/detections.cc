#include "inference/onnx/detections.h"

#include <limits>

namespace tic {
namespace {

constexpr int64_t kOnnxFloat = 1;  // TensorProto.FLOAT
constexpr float kNoScore = std::numeric_limits<float>::lowest();

// Axes are counted from the batch's, so boxes are [batch, anchors, 4].
class DetectionNodes {
 public:
  DetectionNodes(const BoxDecoding& decoding, OnnxBuilder& onnx)
      : decoding_(decoding),
        options_(decoding.detector.post_processing),
        anchors_(std::ssize(decoding.anchors)),
        onnx_(onnx) {}

  void add_outputs(const OnnxName& predictions) {
    const OnnxName boxes = decoded_boxes(predictions);
    const OnnxName clipped = onnx_.add("Clip", {boxes, onnx_.number(0), onnx_.number(1)});
    const OnnxName scores =
        onnx_.add("Where", {has_area(clipped), picked_scores(boxes, class_scores(predictions)),
                            onnx_.number(kNoScore)});

    const int64_t most = std::min<int64_t>(options_.max_total, decoding_.classes * anchors_);
    const auto [best, places] =
        onnx_.top_k(onnx_.with_example_shape(scores, {decoding_.classes * anchors_}), most);
    const OnnxName is_real = onnx_.add("Greater", {best, onnx_.number(kNoScore)});
    const OnnxName ones = as_floats(is_real);
    const OnnxName count = onnx_.whole_numbers({anchors_});
    const OnnxName their_boxes =
        onnx_.add("GatherND", {clipped, as_column(onnx_.add("Mod", {places, count}), most)},
                  {{"batch_dims", int64_t{1}}});
    const OnnxName ids =
        onnx_.add("Add", {as_floats(onnx_.add("Div", {places, count})), onnx_.number(1)});

    onnx_.output("detection_boxes", onnx_.add("Mul", {their_boxes, as_column(ones, most)}),
                 {most, formulas::kCodeSize});
    onnx_.output("detection_scores", onnx_.add("Where", {is_real, best, onnx_.number(0)}), {most});
    onnx_.output(kDetectionClasses, onnx_.add("Mul", {ids, ones}), {most});
    onnx_.output(
        "num_detections",
        onnx_.add("ReduceSum", {ones, onnx_.whole_numbers({1})}, {{"keepdims", int64_t{0}}}), {});
  }

 private:
  OnnxName as_floats(const OnnxName& x) { return onnx_.add("Cast", {x}, {{"to", kOnnxFloat}}); }
  OnnxName as_column(const OnnxName& x, int64_t rows) {
    return onnx_.with_example_shape(x, {rows, 1});
  }

  // A constant [anchors, 2], of y and x.
  template <typename Pair>
  OnnxName for_each_anchor(const Pair& pair_of) {
    std::vector<float> values;
    values.reserve(2 * anchors_);
    for (const formulas::Box& anchor : decoding_.anchors) {
      const auto [y, x] = pair_of(anchor);
      values.insert(values.end(), {y, x});
    }
    return onnx_.constant(Tensor::of({anchors_, 2}, values));
  }

  OnnxName decoded_boxes(const OnnxName& predictions) {
    const formulas::BoxCoder& coder = decoding_.detector.coder;
    const std::vector<float> scales = {coder.y_scale, coder.x_scale, coder.height_scale,
                                       coder.width_scale};
    const OnnxName codes = onnx_.add(
        "Div",
        {onnx_.with_example_shape(onnx_.slice(predictions, 1, 0, anchors_ * formulas::kCodeSize),
                                  {anchors_, formulas::kCodeSize}),
         onnx_.constant(Tensor::of({formulas::kCodeSize}, scales))});
    const OnnxName sides = for_each_anchor(
        [](formulas::Box anchor) { return std::pair(anchor.height(), anchor.width()); });
    const OnnxName middles = for_each_anchor([](formulas::Box anchor) {
      return std::pair((anchor.ymin + anchor.ymax) / 2, (anchor.xmin + anchor.xmax) / 2);
    });
    const OnnxName centres =
        onnx_.add("Add", {onnx_.add("Mul", {onnx_.slice(codes, 2, 0, 2), sides}), middles});
    const OnnxName halves = onnx_.add(
        "Div", {onnx_.add("Mul", {onnx_.add("Exp", {onnx_.slice(codes, 2, 2, 2)}), sides}),
                onnx_.number(2)});
    return onnx_.add("Concat",
                     {onnx_.add("Sub", {centres, halves}), onnx_.add("Add", {centres, halves})},
                     {{"axis", int64_t{2}}});
  }

  // [batch, classes, anchors], without the background.
  OnnxName class_scores(const OnnxName& predictions) {
    const int64_t columns = decoding_.classes + 1;
    OnnxName scores = onnx_.with_example_shape(
        onnx_.slice(predictions, 1, anchors_ * formulas::kCodeSize, anchors_ * columns),
        {anchors_, columns});
    if (options_.converter == ScoreConverter::kSigmoid) scores = onnx_.add("Sigmoid", {scores});
    if (options_.converter == ScoreConverter::kSoftmax) {
      scores = onnx_.add("Softmax", {scores}, {{"axis", int64_t{2}}});
    }
    return onnx_.transpose(onnx_.slice(scores, 2, 1, decoding_.classes), {0, 2, 1});
  }

  // The same, with kNoScore for all that suppression does not pick.
  OnnxName picked_scores(const OnnxName& boxes, const OnnxName& scores) {
    const auto as_list = [&](float value) {
      return onnx_.constant(Tensor::of<float>({1}, {value}));
    };
    const OnnxName picks = onnx_.add(
        "NonMaxSuppression", {boxes, scores, onnx_.whole_numbers({options_.max_per_class}),
                              as_list(options_.iou_threshold), as_list(options_.score_threshold)});
    const OnnxName none =
        onnx_.add("Expand", {onnx_.number(kNoScore), onnx_.add("Shape", {scores})});
    return onnx_.add("ScatterND", {none, picks, onnx_.add("GatherND", {scores, picks})});
  }

  // [batch, 1, anchors]
  OnnxName has_area(const OnnxName& boxes) {
    const OnnxName sides =
        onnx_.add("Sub", {onnx_.slice(boxes, 2, 2, 2), onnx_.slice(boxes, 2, 0, 2)});
    const OnnxName shorter = onnx_.add("ReduceMin", {sides}, {{"axes", Shape{2}}});
    return onnx_.add("Greater",
                     {onnx_.with_example_shape(shorter, {1, anchors_}), onnx_.number(0)});
  }

  const BoxDecoding& decoding_;
  const PostProcessing& options_;
  int64_t anchors_;
  OnnxBuilder& onnx_;
};

}  // namespace

void add_detection_outputs(const OnnxName& predictions, const BoxDecoding& decoding,
                           OnnxBuilder& onnx) {
  DetectionNodes(decoding, onnx).add_outputs(predictions);
}

}  // namespace tic
