#include "data/pipeline/picture_cache.h"

#include <utility>

namespace tic {

size_t PictureCache::bytes_when_empty(int64_t examples) { return examples * sizeof(Slot); }

size_t PictureCache::bytes_for(Size picture, int channels) {
  constexpr size_t kAllocatorsOverhead = 32;
  return picture.area() * channels + kAllocatorsOverhead;
}

PictureCache::PictureCache(int64_t examples, size_t budget)
    : budget_(budget), slots_(examples), bytes_taken_(bytes_when_empty(examples)) {}

const DecodedExample* PictureCache::find(int64_t index) const {
  const Slot& slot = slots_[index];
  return slot.state == State::kKept ? &slot.example : nullptr;
}

bool PictureCache::is_first_offer(int64_t index) {
  State expected = State::kNew;
  if (!slots_[index].state.compare_exchange_strong(expected, State::kOffered)) return false;
  ++examples_offered_;
  return true;
}

void PictureCache::skip(int64_t index) { is_first_offer(index); }

bool PictureCache::reserve(int64_t index, Size picture, int channels) {
  if (!is_first_offer(index)) return false;
  const size_t bytes = bytes_for(picture, channels);
  for (size_t taken = bytes_taken_; taken + bytes <= budget_;) {
    if (bytes_taken_.compare_exchange_weak(taken, taken + bytes)) return true;
  }
  ran_out_of_room_ = true;
  return false;
}

const DecodedExample& PictureCache::insert(int64_t index, DecodedExample example) {
  Slot& slot = slots_[index];
  slot.example = std::move(example);
  slot.state = State::kKept;
  return slot.example;
}

bool PictureCache::is_filling() const {
  return !ran_out_of_room_ && examples_offered_ < std::ssize(slots_);
}

}  // namespace tic
