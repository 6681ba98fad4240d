#include <pwd.h>
#include <unistd.h>

#include "app/commands.h"
#include "base/text.h"
#include "inference/inference_settings.h"
#include "run/flags/parser.h"
#include "run/flags/parser_flags.h"
#include "run/flags/recipes.h"
#include "tests/support/matchers.h"
#include "tests/support/program.h"
#include "tests/support/property.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

using testing::ElementsAre;

TrainOptions parse(const Arguments& arguments) {
  TrainOptions options;
  const Flags flags = train_flags(options);
  parse_arguments(arguments, flags).apply(flags);
  return options;
}

Arguments arguments_of(const Words& words) {
  Arguments arguments;
  for (const std::string& word : words) arguments.push_back({word});
  return arguments;
}

TrainOptions parse_words(const Words& words) { return parse(arguments_of(words)); }

EvalOptions parse_for_eval(const Words& words) {
  EvalOptions options;
  const Flags flags = eval_flags(options);
  parse_eval_arguments(arguments_of(words), flags).apply(flags);
  return options;
}

TrainOptions parse_file(std::string_view contents) { return parse(parse_flag_file(contents, "f")); }

std::string flag_file_of(const Flags& flags) {
  return write_flag_file(flags, Settings::of(flags, Source::kRecord), {});
}

auto parsing(const Words& words) {
  return [words] { parse_words(words); };
}

TEST(Arguments, TakeEverySpellingOfAValue) {
  for (const Words& words : std::vector<Words>{{"--batch_size=10"},
                                               {"--batch_size", "10"},
                                               {"-batch_size=010"},
                                               {"--batch-size=10"},
                                               {"--batch_size=", "10"},
                                               {"--batch_size", "=10"},
                                               {"--batch_size", "=", "10"},
                                               {"--batch_size=5", "--batch_size=10"}}) {
    EXPECT_EQ(parse_words(words).common.batch_size, 10) << words[0];
  }
  EXPECT_EQ(parse_words({"--labels_offset", "-1"}).common.dataset.labels_offset, -1);
}

TEST(Arguments, TakeEverySpellingOfABoolean) {
  const auto value = [](const Words& words) {
    return parse_words(words).common.devices.clone_on_cpu;
  };
  EXPECT_EQ(value({}), std::nullopt);
  EXPECT_EQ(value({"--clone_on_cpu"}), true);
  for (const char* word : {"--noclone_on_cpu", "-noclone_on_cpu", "--no-clone-on-cpu"}) {
    EXPECT_EQ(value({word}), false) << word;
  }
  const Words true_words = {"true", "True", "TRUE", "t", "T", "1"};
  for (const std::string& word : true_words + Words{"false", "False", "FALSE", "f", "F", "0"}) {
    const bool expected = std::ranges::count(true_words, word) > 0;
    EXPECT_EQ(value({"--clone_on_cpu=" + word}), expected) << word;
    EXPECT_EQ(value({"--clone_on_cpu", word}), expected) << word;
    EXPECT_EQ(value({"--clone_on_cpu=", word}), expected) << word;
  }
  EXPECT_THAT(parsing({"--noclone_on_cpu=1"}), fails_with("--noclone_on_cpu takes no value"));
  EXPECT_THAT(parsing({"--noclone_on_cp"}), fails_with("Did you mean --noclone_on_cpu?"));
}

TEST(Arguments, TakeAPathAfterASpaceAndExpandItsTilde) {
  EXPECT_EQ(parse_words({"--train_dir=", "/runs/a-b"}).train_dir, "/runs/a-b");
  EXPECT_EQ(parse_words({"--train_dir=a~/b"}).train_dir, "a~/b");
  EXPECT_EQ(parse_words({"--train_dir=~no one/b"}).train_dir, "~no one/b");

  const char* home = std::getenv("HOME");
  const passwd* user = getpwuid(getuid());
  if (home == nullptr || user == nullptr) GTEST_SKIP() << "needs a user with a home";
  const std::string by_name = fmt::format("--checkpoint_path=~{}/a", user->pw_name);
  const std::string in_home = fmt::format("{}/a", user->pw_dir);
  EXPECT_EQ(parse_words({by_name}).fine_tuning.checkpoint_path, in_home);
  EXPECT_EQ(parse_words({"--train_dir=~/a"}).train_dir, fmt::format("{}/a", home));
  EXPECT_EQ(parse_file("--train-dir '~/a'").train_dir, fmt::format("{}/a", home));
  EXPECT_THAT(parsing({fmt::format("--flagfile=~{}/a/absent.flags", user->pw_name)}),
              fails_with("cannot read " + in_home + "/absent.flags"));
}

TEST(Arguments, PassOverAbseilsLoggingFlagsInEveryCommand) {
  const Arguments arguments =
      arguments_of({"--logtostderr", "--noalsologtostderr", "-v", "1", "--v=2", "--verbosity", "-1",
                    "--stderrthreshold=info", "--log_dir", "logs", "--showprefixforinfo=false",
                    "--logger_levels=a:INFO", "--json", "cat.jpg"});
  PredictOptions unused;
  const auto [settings, operands] = parse_with_operands(arguments, predict_flags(unused));
  EXPECT_THAT(std::vector(settings.begin(), settings.end()),
              ElementsAre(testing::Field(&Setting::name, "json")));
  EXPECT_THAT(operands, ElementsAre("cat.jpg"));
}

TEST(Arguments, NameWhatPastingLeft) {
  EXPECT_THAT(parsing({"—seed=1"}), fails_with("long dash"));
  EXPECT_THAT(parsing({"--train_dir=“run”"}), fails_with("curly quote"));
  EXPECT_THAT(parsing({"--train_dir=run\u00a0--seed=1"}), fails_with("no-break space"));
  EXPECT_THAT(parsing({"--train_dir", "run\r"}), fails_with("Unix line ends"));
  EXPECT_THAT(parsing({"--clone_on_cpu", "\r"}), fails_with("Unix line ends"));
  EXPECT_THAT(parsing({"--seed=1", " "}), fails_with("spaces after a \\"));
  EXPECT_THAT([] { parse_file("\u00a0--seed=1"); }, fails_with("line 1", "no-break space"));
  EXPECT_EQ(parse_words({"--train_dir=Jo’s\u00a0run – 2"}).train_dir, "Jo’s\u00a0run – 2");
}

TEST(Arguments, NeverTakeAFlagForAValue) {
  const TrainOptions options = parse_words({"--train_dir=", "--batch_size=7"});
  EXPECT_EQ(options.train_dir, "");
  EXPECT_EQ(options.common.batch_size, 7);
  EXPECT_THAT(parsing({"--train_dir", "--batch_size=7"}), fails_with("--train_dir has no value"));
}

TEST(Arguments, RefuseWhatTheyCannotUse) {
  EXPECT_THAT(parsing({"--batchsize=1"}), fails_with("--batchsize", "Did you mean --batch_size?"));
  EXPECT_THAT(parsing({"--batch_size=0"}), fails_with("--batch_size=0", "at least 1"));
  EXPECT_THAT(parsing({"--batch_size=1.5"}), fails_with("a whole number"));
  EXPECT_THAT(parsing({"--learning_rate=nan"}), fails_with("--learning_rate=nan"));
  EXPECT_THAT(parsing({"--opt_epsilon=1e-60"}), fails_with("above 0"));
  EXPECT_THAT(parsing({"--adam_beta1=0.9999999999"}), fails_with("below 1"));
  EXPECT_THAT(parsing({"--use_grayscale=maybe"}), fails_with("true or false"));
  EXPECT_THAT(parsing({"--quantize_delay=-2"}), fails_with("--quantize_delay=-2", "at least -1"));
  EXPECT_THAT(parsing({"--worker_replicas=0"}), fails_with("at least 1"));
  EXPECT_THAT(parsing({"--seed=1", "photos"}), fails_with("\"photos\" is not a flag"));
}

TEST(Arguments, NeverSuggestTheOpposite) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"--input_grayscale", "Did you mean --use_grayscale?"},
      {"--no_grayscale_use", "--help lists them"},
      {"--disable_cuda_graph", "Did you mean --nocuda_graphs?"},
      {"--nondeterministic", "Did you mean --nodeterministic?"},
      {"--async_replicas", "Did you mean --nosync_replicas?"},
      {"--non_trainable_scopes=a", "--help lists them"},
      {"--checkpoint_include_scopes=a", "--help lists them"},
      {"--min_to_keep=1", "--help lists them"}};
  for (const auto& [word, answer] : mistakes)
    EXPECT_THAT(parsing({word}), fails_with(answer)) << word;
}

TEST(Arguments, KeepValuesAndOperandsThatLookLikeCli11sOwnSyntax) {
  for (const std::string value : {"[a,b]", "{}", "a,b", "++", "a=b", "%%"}) {
    EXPECT_EQ(parse_words({"--trainable_scopes=" + value}).trainable_scopes, value);
    PredictOptions unused;
    EXPECT_THAT(parse_with_operands(arguments_of({value, "--json", "-", "--", "--csv"}),
                                    predict_flags(unused))
                    .operands,
                ElementsAre(value, "-", "--csv"));
  }
}

TEST(Arguments, AcceptSlimsDefaultsForFlagsThatDoNothingHere) {
  const TrainOptions options =
      parse_words({"--master=", "--task=0", "--worker_replicas=1", "--num_ps_tasks=0",
                   "--nosync_replicas", "--replicas_to_aggregate=1", "--quantize_delay=-1",
                   "--num_readers=4", "--alsologtostderr", "--seed=3"});
  EXPECT_EQ(options.seed, 3);
}

TEST(EvalArguments, PassOverEveryFlagOfTrainingButNoMisspeltOne) {
  const EvalOptions options =
      parse_for_eval({"--learning_rate", "0.1", "--ignore_missing_vars", "--num_clones=2",
                      "--quantize_delay=5", "--batch_size=7"});
  EXPECT_EQ(options.common.batch_size, 7);
  EXPECT_EQ(options.common.devices.clones, 1);
  EXPECT_THAT([] { parse_for_eval({"--max_num_batchs=1"}); }, fails_with("--max_num_batches?"));
}

TEST(EvalArguments, TakeTrainingsFolderAndSizeUnlessTheirOwnAreGiven) {
  const Words of_training = {"--train_dir=run", "--train_image_size=48"};
  EXPECT_EQ(parse_for_eval(of_training).checkpoint_path, "run");
  EXPECT_EQ(parse_for_eval(of_training).common.image_size, 48);
  const EvalOptions own =
      parse_for_eval(Words{"--checkpoint_path=other", "--eval_image_size=64"} + of_training);
  EXPECT_EQ(own.checkpoint_path, "other");
  EXPECT_EQ(own.common.image_size, 64);
}

TEST(EvalArguments, TakeARunsFlagFileForThatRunAndNotForItsStartOrItsSplit) {
  TrainOptions run = parse_words({"--train_dir=/runs/a", "--checkpoint_path=/imagenet.ckpt",
                                  "--dataset_split_name=train", "--model_name=lenet"});
  const TempFolder folder;
  const std::string file = folder.write("f", flag_file_of(train_flags(run)));
  const EvalOptions options = parse_for_eval({"--flagfile=" + file});
  EXPECT_EQ(options.checkpoint_path, "/runs/a");
  EXPECT_EQ(options.common.dataset.split, "");
  EXPECT_EQ(options.common.model_name, "lenet");
  EXPECT_EQ(parse_for_eval({"--dataset_split_name=x", "--flagfile=" + file}).common.dataset.split,
            "x");
}

TEST(FlagFile, IsTheSameHoweverItIsSaved) {
  for (const Saving& saving : every_saving()) {
    const TrainOptions options =
        parse_file(saved_as("--train_dir=猫 é \n\n \t\n  --batch_size=7\n", saving));
    EXPECT_EQ(options.train_dir, "猫 é") << saving.encoding;
    EXPECT_EQ(options.common.batch_size, 7) << saving.encoding;
  }
}

TEST(FlagFile, TakesWhatEditorsAndShellsLeave) {
  for (const char* contents :
       {"--train_dir=my run\n--batch_size=7\n",
        "\xEF\xBB\xBF--train_dir=my run\r\n\r\n--batch_size=7",
        "# Notes\n// More\n  --train_dir my run  \n\t--batch_size = 7  # Small\n",
        "--train_dir=\"my run\" \\\n  --batch_size=7\n", "--train_dir='my run' --batch_size 7",
        "--train_dir=my run\\\n  --batch_size=7\\"}) {
    const TrainOptions options = parse_file(contents);
    EXPECT_EQ(options.train_dir, "my run") << contents;
    EXPECT_EQ(options.common.batch_size, 7) << contents;
  }
}

TEST(FlagFile, ErrorsGiveTheLine) {
  EXPECT_THAT([] { parse_file("\n--seed=x"); }, fails_with("f, line 2: --seed=x"));
  EXPECT_THAT([] { parse_file("seed=1"); }, fails_with("f, line 1", "is not a flag"));
  EXPECT_THAT([] { parse_file("--train_dir='a"); }, fails_with("f, line 1", "never closed"));
  EXPECT_THAT([] { parse_file("--train_dir=${DIR}/a"); }, fails_with("f, line 1", "variable"));
  EXPECT_THAT([] { parse_file(std::string_view("--train_dir=a\0b", 15)); },
              fails_with("f, line 1", "not text"));
}

TEST(FlagFile, GivesWayToLaterFlagsAndOverridesEarlierOnes) {
  const TempFolder folder;
  const std::string file = folder.write("f", "--seed=2\n--batch_size=2");
  const TrainOptions options = parse_words({"--seed=1", "--flagfile=" + file, "--batch_size=3"});
  EXPECT_EQ(options.seed, 2);
  EXPECT_EQ(options.common.batch_size, 3);
}

TEST(FlagFile, CannotIncludeItselfForEver) {
  const TempFolder folder;
  const std::string flag = "--flagfile=" + (folder / "f").string();
  folder.write("f", flag);
  EXPECT_THAT(parsing({flag}), fails_with("include itself"));
}

// The first of a chain of files, each of which includes the next so many times.
std::string chain_of_files(const TempFolder& folder, int length, int repeats) {
  std::string line = "--seed=5\n";
  std::string flag;
  for (int file = 0; file < length; ++file) {
    flag = "--flagfile=" + folder.write(std::to_string(file), line).string();
    line = join(Words(repeats, flag), "\n");
  }
  return flag;
}

TEST(FlagFile, NestsSixteenDeepAndNoDeeper) {
  const TempFolder folder;
  EXPECT_EQ(parse_words({chain_of_files(folder, 16, 1)}).seed, 5);
  EXPECT_THAT(parsing({chain_of_files(folder, 17, 1)}), fails_with("more than 16 deep"));
}

TEST(FlagFile, CannotGrowWithoutEnd) {
  const TempFolder folder;
  EXPECT_THAT(parsing({chain_of_files(folder, 16, 10)}), fails_with("at most 1.0 MiB together"));
  fs::resize_file(folder / "0", int64_t{1} << 32);
  EXPECT_THAT(parsing({"--flagfile=" + (folder / "0").string()}), fails_with("at most 1.0 MiB"));
}

TEST(FlagFile, ReadsBackWhatWasWritten) {
  expect_property([](uint16_t seed, float rate) {
    const std::string letters = "a \t'\"#\\-=/,$\xC3";
    TrainOptions options{.trainable_scopes =
                             *rc::gen::container<std::string>(rc::gen::elementOf(letters))};
    options.seed = seed;
    options.schedule.learning_rate = std::abs(rate) / 3.0;
    const Flags flags = train_flags(options);

    const TrainOptions read = parse_file(flag_file_of(flags));
    RC_ASSERT(read.trainable_scopes == options.trainable_scopes);
    RC_ASSERT(read.seed == options.seed);
    RC_ASSERT(read.schedule.learning_rate == options.schedule.learning_rate);
  });
}

TEST(Recipes, AreTheFilesInConfigs) {
  ASSERT_FALSE(all_recipes().empty());
  for (const Recipe& recipe : all_recipes()) {
    const fs::path file = source_file(fmt::format("configs/{}.flags", recipe.name));
    EXPECT_EQ(recipe.text, read_file(file));
  }
  EXPECT_EQ(parse_words({"--recipe=fashion_mnist"}).common.devices.clones, 2);
  EXPECT_EQ(parse_words({"--num_clones=3", "--recipe=fashion_mnist"}).common.devices.clones, 3);
  EXPECT_THAT(parsing({"--recipe=fashion"}), fails_with("--recipe=fashion", "fashion_mnist"));
}

TEST(Flags, AreAllInTheManual) {
  const std::string manual = read_file(source_file("docs/flags.md"));
  TrainOptions train;
  EvalOptions eval;
  PredictOptions predict;
  InspectOptions inspect;
  BenchmarkOptions benchmark;
  ConvertOptions convert;
  ExportOptions exporting;
  ReportOptions report;
  for (const Flags& flags :
       {train_flags(train), eval_flags(eval), predict_flags(predict), inspect_flags(inspect),
        benchmark_flags(benchmark), convert_flags(convert), export_flags(exporting),
        report_flags(report), Flags{flag_file_flags(), logging_flags()}}) {
    for (const FlagGroup& group : flags) {
      for (const Flag& flag : group.flags) {
        EXPECT_NE(manual.find("`--" + flag.name + "`"), std::string::npos) << flag.name;
      }
    }
  }
}

}  // namespace
}  // namespace tic
