#include "base/files.h"
#include "tests/support/program.h"

namespace tic {
namespace {

using FlagReference = ProgramTest;

TEST_F(FlagReference, MatchesTheDeclarations) {
  const std::string script = "scripts/support/write_flag_reference.py";
  const Outcome generated = run({program_path()}, source_file(script));
  ASSERT_EQ(generated.status, 0) << generated.log;
  EXPECT_TRUE(read_file(source_file("docs/flags.md")) == generated.output)
      << "docs/flags.md is out of date. Regenerate it with:\n  " << script << " " << program_path()
      << " > docs/flags.md";
}

}  // namespace
}  // namespace tic
