#include "graph/ops/finished_sums.h"

namespace tic {
namespace {

Types outputs_around(const Op& sums, const Types& in, int own_inputs, int own_outputs) {
  Types out = sums.infer(Types(in.begin() + own_inputs, in.end()));
  out.insert(out.begin(), own_outputs, in[0]);
  return out;
}

}  // namespace

Types SumsAndStatistics::infer(const Types& in) const {
  return outputs_around(sums, in, own_inputs(), own_outputs());
}

Types SumsAndStatisticsGrad::infer(const Types& in) const {
  return outputs_around(sums, in, kOwnInputs, kOwnOutputs);
}

}  // namespace tic
