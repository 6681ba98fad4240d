#include <thread>

#include "backends/cuda/watched_stream.h"
#include "backends/selftest/link_check.h"
#include "backends/selftest/op_check.h"
#include "data/pipeline/batch_pool.h"
#include "graph/ops/basic.h"
#include "graph/ops/lowered.h"
#include "runtime/program.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

TEST(CudaDevice, CopiesMoreThanItsPinnedBuffersHold) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu(1);
  Tensors sent;
  Tensors on_device;
  for (const int64_t count : {3, 2'500'001, 17, 1 << 20, 700'000}) {
    on_device.push_back(copy_to(*gpu, sent.emplace_back(random_floats({count}, count))));
  }
  for (size_t k = 0; k < sent.size(); ++k) {
    EXPECT_TRUE(floats_of(copy_from(*gpu, on_device[k])) == floats_of(sent[k])) << k;
  }
}

TEST(PinnedBatches, AreUploadedInPlaceAndNotReusedMeanwhile) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu(1);
  const TensorType type = floats({4, 8, 8, 3});
  const Tensor pinned(type, open_gpu(0)->allocate_pinned(type.bytes()));
  BatchPool pool(type, {}, {pinned});
  const Tensors on_gpu = {copy_to(*gpu, Tensor::scalar(0.0F)), copy_to(*gpu, Tensor::zeros(type)),
                          copy_to(*gpu, Tensor::scalar(0.0F))};
  const Device::Uploader upload = gpu->prepare_uploads(on_gpu);
  const auto upload_a_batch_of = [&](float value) {
    const Tensor images = pool.take().images;
    std::ranges::fill(images.values<float>(), value);
    upload({Tensor::scalar(value + 1), images, Tensor::scalar(value + 2)});
    return images.data();
  };

  EXPECT_EQ(upload_a_batch_of(10), pinned.data());
  // The double has not run the copy yet, so this shows where it reads.
  pinned.values<float>().back() = 13;
  EXPECT_EQ(floats_of(copy_from(*gpu, on_gpu[1])).back(), 13);
  EXPECT_EQ(floats_of(copy_from(*gpu, on_gpu[0])).front(), 11);
  EXPECT_EQ(floats_of(copy_from(*gpu, on_gpu[2])).front(), 12);

  for (int k = 0; k < Device::kUploadsInFlight; ++k) {
    EXPECT_NE(upload_a_batch_of(20), pinned.data());
    EXPECT_THAT(floats_of(copy_from(*gpu, on_gpu[1])), testing::Each(20));
  }
  EXPECT_EQ(upload_a_batch_of(30), pinned.data());
}

TEST(PinnedBatches, AreDoneWithoutIfTheSystemRefuses) {
  start_double("pinning_fails_from_bytes=100000000");
  const std::unique_ptr<Device> gpu = open_gpu();
  EXPECT_EQ(gpu->allocate_pinned(100'000'000), nullptr);
  EXPECT_NE(gpu->allocate_pinned(1000), nullptr);
}

TEST(CudaDevice, NeverFillsTheQueue) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  Graph graph;
  const Value one = fill(graph, {}, 1);
  Value sum = one;
  for (int k = 1; k < 3000; ++k) sum = sum + one;
  graph.output("sum", sum);
  Program program(graph, *gpu, {});
  program.run();
  EXPECT_EQ(program.fetch("sum").values<float>()[0], 3000);
}

TEST(CudaDevice, FreesAllThatItTookOnAnyThread) {
  start_double();
  std::vector<CloneSite> sites;
  for (const int index : {2, 0, 3}) sites.push_back({open_gpu(index)});
  const LinkPlace alone{cuda::platform().new_link_id()};
  for (int k = 0; auto& communicator : cuda::platform().link(devices_of(sites), alone)) {
    sites[k++].communicator = std::move(communicator);
  }
  check_links(sites);
  Buffer outliving = sites[0].device->allocate(100);
  std::jthread([&] { sites.clear(); }).join();
  EXPECT_EQ(cuda_double::counts().allocations, 1);
  outliving.reset();
  EXPECT_EQ(cuda_double::counts().allocations, 0);
}

TEST(CudaDevice, PassesOverPlansThatAreRefusedEarlyOrLate) {
  for (const char* settings : {"refused_plans=2", "refused_runs=1"}) {
    start_double(settings);
    const std::unique_ptr<Device> gpu = open_gpu();
    int convolutions = 0;
    for (const OpCase& test : op_cases(0)) {
      if (!test.name.starts_with("Conv ")) continue;
      EXPECT_LT(error_against_reference(test, *gpu), 1e-5) << settings;
      ++convolutions;
    }
    EXPECT_GT(convolutions, 0);
  }
}

TEST(CudaDevice, NamesAConvolutionThatCudnnRejects) {
  start_double();
  const Signature wrong_channels{{floats({2, 8, 8, 3}), floats({4, 3, 3, 3})},
                                 {floats({2, 8, 8, 0})}};
  EXPECT_THAT([&] { open_gpu(2)->prepare(PackedConv{{.size = {3, 3}}}, wrong_channels); },
              fails_with("GPU 2 (double of H100) failed in PackedConv [2, 8, 8, 3]",
                         "CUDNN_STATUS_BAD_PARAM"));
}

TEST(Poll, EndsWithTheAnswerOrTheDeadline) {
  int calls = 0;
  EXPECT_TRUE(cuda::poll(600, [&] { return ++calls == 100; }));
  EXPECT_FALSE(cuda::poll(0.01, [] { return false; }));
}

// As after Ctrl-Z and fg.
TEST(Poll, DoesNotCountTimeThatTheProcessStoodStill) {
  int calls = 0;
  EXPECT_TRUE(cuda::poll(0.9, [&] {
    if (++calls == 1) std::this_thread::sleep_for(std::chrono::seconds(1));
    return calls == 3;
  }));
}

}  // namespace
}  // namespace tic
