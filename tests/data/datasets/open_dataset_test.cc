#include "tests/data/datasets/dataset_test.h"

namespace tic {
namespace {

using OpenDataset = DatasetTest;

auto is_usage_error() {
  return testing::Throws<Error>(testing::Property(&Error::status, ExitStatus::kWrongCommandLine));
}

TEST_F(OpenDataset, NeedsADirectory) {
  options.directory = "";
  EXPECT_THAT(opening(), is_usage_error());
  options.directory = folder / "absent";
  EXPECT_THAT(opening(), fails_with("--dataset_dir=", "does not exist"));
  options.directory = folder.write("photos.zip", "");
  EXPECT_THAT(opening(), fails_with("is a file"));
}

TEST_F(OpenDataset, ListsTheKnownNames) {
  options.name = "flower";
  EXPECT_THAT(opening(), fails_with("Did you mean flowers?", "cifar10", "visualwakewords"));
}

TEST_F(OpenDataset, ShowsWhatAFolderWithNoDatasetHolds) {
  folder.write("notes/todo.txt", "");
  folder.write("train-list.txt", "");
  EXPECT_THAT(opening(), fails_with("no dataset", "notes/, train-list.txt", "<split>/<class>/"));
}

TEST_F(OpenDataset, SaysToDropANameThatDoesNotFitTheFiles) {
  folder.write("daisy/1.jpg", "");
  folder.write("train-images-idx3-ubyte.gz", "");
  for (const char* name : {"flowers", "mnist", "imagenet"}) {
    options.name = name;
    EXPECT_THAT(opening(), fails_with("Drop --dataset_name", "daisy/"));
  }
}

}  // namespace
}  // namespace tic
