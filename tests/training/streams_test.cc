// What reaches standard output and standard error, and what happens when they are closed.

#include "base/folders.h"
#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Not;

class Streams : public MishapTest {
 protected:
  Outcome run_with(const std::string& redirections, const Words& words) const {
    return run(Words{"-c", R"(exec "$0" "$@" )" + redirections, program_path()} + words, "/bin/sh");
  }
};

TEST_F(Streams, ThatAreClosedCorruptNothing) {
  const Words words = tiny(20) + Words{"--save_interval_steps=2", "--max_to_keep=0"};
  for (const char* redirections : {">&- 2>&-", "<&- >&- 2>&-"}) {
    fs::remove_all(folder / "run");
    ASSERT_EQ(run_with(redirections, words).status, 0);
    for (const std::string& name : list_folder(folder / "run").files) {
      EXPECT_EQ(read_file(folder / "run" / name).find("global step"), std::string::npos) << name;
    }
    expect_as_unbroken(words);
  }
}

TEST_F(Streams, AResultWithNowhereToGoIsAFailure) {
  const Outcome outcome = run_with(">&-", {"--version"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("cannot write the result"));
}

TEST_F(Streams, ShowControlCharactersInNamesAsEscapes) {
  write_photos("photos", 2);
  fs::rename(folder / "photos/dark", folder / "photos/da\033[2Jrk");
  const Words predict = {"predict", "--checkpoint_path=r\033un", "--clone_on_cpu", "photos"};
  for (const Words& words : {tiny(1) + Words{"--dataset_dir=photos", "--train_dir=r\033un"},
                             predict, Words{"inspect", "--dataset_dir=photos"}}) {
    const Outcome outcome = succeed(words);
    EXPECT_THAT(outcome.log + outcome.output, HasSubstr("\\033")) << words.front();
    EXPECT_THAT(outcome.log + outcome.output, Not(HasSubstr("\033"))) << words.front();
  }
  // Programs get the true names.
  EXPECT_THAT(succeed(predict + Words{"--csv"}).output, HasSubstr("da\033[2Jrk"));
  EXPECT_THAT(succeed(predict + Words{"--json"}).output, HasSubstr(R"(da\u001b[2Jrk)"));
}

// Each is refused before anything is fetched.
TEST_F(Streams, ShowNoPasswordAndNoQuery) {
  const std::string url = "http://me:SECRET@localhost/m.tar?sig=SECRET";
  for (const Words& words :
       {Words{"eval", "--follow", "--checkpoint_path=" + url},
        tiny(1) + Words{"--dataset_dir=" + url},
        Words{"convert", "--dataset_dir=out", "--source=" + url}, Words{url}}) {
    const Outcome outcome = run(words);
    EXPECT_THAT(outcome.log, HasSubstr("http://localhost/m.tar")) << words.back();
    EXPECT_THAT(outcome.log, Not(HasSubstr("SECRET")));
  }
}

TEST_F(Streams, QuoteTheCommandsThatTheySuggest) {
  write_photos("photos", 10);
  EXPECT_THAT(succeed({"convert", "--source=photos", "--dataset_dir=my shards"}).log,
              HasSubstr("Read them with --dataset_dir='my shards'"));
}

}  // namespace
}  // namespace tic
