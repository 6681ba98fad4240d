#include "tools/report/curve.h"

#include <algorithm>
#include <span>

namespace tic {
namespace {

CurvePoint merged(std::span<const CurvePoint> points) {
  CurvePoint all{.low = points.front().low, .high = points.front().high};
  for (const CurvePoint& point : points) {
    all.step += point.step / points.size();
    all.epoch += point.epoch / points.size();
    all.mean += point.mean / points.size();
    all.low = std::min(all.low, point.low);
    all.high = std::max(all.high, point.high);
  }
  return all;
}

}  // namespace

Curve thinned(const Curve& curve, size_t max_points) {
  if (curve.size() <= max_points) return curve;
  const auto inner = std::span(curve).subspan(1, curve.size() - 2);
  const size_t stretches = max_points - 2;
  const size_t length = (inner.size() + stretches - 1) / stretches;

  Curve thin = {curve.front()};
  for (size_t first = 0; first < inner.size(); first += length) {
    thin.push_back(merged(inner.subspan(first, std::min(length, inner.size() - first))));
  }
  thin.push_back(curve.back());
  return thin;
}

}  // namespace tic
