#include "base/process/activity.h"

#include <gmock/gmock.h>

#include <latch>
#include <thread>

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Activities, OfAnotherThreadAreDescribedOutermostFirst) {
  std::latch has_begun(1);
  std::latch may_end(1);
  std::jthread reader([&] {
    name_this_thread("reader 3");
    const Activity outer("making example", 7);
    {
      const Activity over("opening", "a.jpg");
    }
    const Activity inner("reading", "a.jpg");
    has_begun.count_down();
    may_end.wait();
  });
  has_begun.wait();
  EXPECT_THAT(describe_activities(), ElementsAre("reader 3: making example 7, reading a.jpg"));
  const uint64_t while_waiting = progress_count();
  EXPECT_EQ(progress_count(), while_waiting);

  may_end.count_down();
  reader.join();
  EXPECT_GT(progress_count(), while_waiting);
  EXPECT_THAT(describe_activities(), IsEmpty());
}

}  // namespace
}  // namespace tic
