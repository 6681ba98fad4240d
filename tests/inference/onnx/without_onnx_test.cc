#include "tests/support/program.h"

namespace tic {
namespace {

using WithoutOnnx = ProgramTest;

TEST_F(WithoutOnnx, ExportSaysWhatIsMissing) {
  const Outcome outcome = run({"export", "--checkpoint_path=run", "--output_file=model.onnx"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("built without ONNX", "libonnx-dev", "-DTIC_WITH_ONNX=ON"));
}

}  // namespace
}  // namespace tic
