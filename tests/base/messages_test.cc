// What may appear in a message: no secret, no control character, and commands that can be pasted.

#include <cstdio>

#include "base/printable.h"
#include "base/secrets.h"
#include "base/text.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

TEST(Printable, EscapesEachKindOfControlCharacter) {
  EXPECT_EQ(printable("ro\033[2Jses\r\a"), R"(ro\033[2Jses\015\007)");
  EXPECT_EQ(printable("a\x7f \xc2\x9b \x9b"), R"(a\u007f \u009b \233)");
  EXPECT_EQ(printable("cut \xe2\033"), "cut \xe2\\033");
}

TEST(Printable, KeepsOtherTextAsItIs) {
  // The bytes of the first three include those of C1 controls.
  for (const char* text : {"Ă", "日本語", "🌷", "K\xe4\x66\x65r", "a\\b", "two\n\tlines", ""}) {
    EXPECT_EQ(printable(text), text);
  }
}

TEST(Printable, PutsANameOnOneLine) { EXPECT_EQ(printable_name("a\nb\tc"), R"(a\012b\011c)"); }

TEST(WithoutSecrets, DropsThePasswordAndTheQuery) {
  EXPECT_EQ(without_secrets("https://me:p@ss@host/a@b.tgz?key=1"), "https://host/a@b.tgz");
  EXPECT_EQ(without_secrets("https://token@host:8080/a#key"), "https://host:8080/a");
  EXPECT_EQ(without_secrets("https://me:p/s?s#@host/a?key=1"), "https://host/a");
}

TEST(WithoutSecrets, KeepsAnAtSignInThePath) {
  for (const char* url : {"https://host/a@b.tgz", "http://host:80/a@b", "http://[::1]/a@b",
                          "hf://owner/name@revision"}) {
    EXPECT_EQ(without_secrets(url), url);
  }
}

TEST(RedactUrls, KeepsTheSentenceAroundThem) {
  EXPECT_EQ(redact_urls(R"(Why? "http://a:b@c/d?e" and --x=s3://f/g?h: me@home. Use hf://, or)"),
            R"(Why? "http://c/d" and --x=s3://f/g: me@home. Use hf://, or)");
}

TEST(Error, HoldsNoSecretAndNoControlCharacter) {
  const Error error(ExitStatus::kFailed, "\033c: cannot read http://me:word@host/a?sig=1");
  EXPECT_STREQ(error.what(), R"(\033c: cannot read http://host/a)");
}

TEST(ShellQuoted, LeavesPlainWordsAlone) {
  EXPECT_EQ(shell_quoted("runs/a-1/model.ckpt-5"), "runs/a-1/model.ckpt-5");
  EXPECT_EQ(shell_quoted("my runs"), "'my runs'");
}

TEST(ShellQuoted, IsReadBackByBashAsOneWord) {
  for (const std::string word : {"", "a b", "it's", "$HOME `pwd`", "~", "*", "a;b", "a\\b", "{a,b}",
                                 "Käfer", "\"", "it's\n\033[2J\\1", "\xc2\x9b"}) {
    const std::string quoted = shell_quoted(word);
    EXPECT_EQ(printable_name(quoted), quoted);

    const std::string command = "bash <<'END'\nprintf '<%s>' " + quoted + " next\nEND\n";
    // NOLINTNEXTLINE(bugprone-command-processor): a real shell is the independent answer.
    FILE* shell = popen(command.c_str(), "r");
    ASSERT_NE(shell, nullptr);
    std::string output(100, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), shell));
    pclose(shell);
    EXPECT_EQ(output, "<" + word + "><next>");
  }
}

}  // namespace
}  // namespace tic
