#pragma once

#include <cstdint>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

namespace tic {

// Identifies an example, however its file, class or folder is moved or renamed. Runs store
// these, so their hashes must never change.
struct Fingerprint {
  uint64_t contents = 0;  // Of its bytes. Zero if they cannot be read.
  // Of a loose picture's absolute path, which outlasts an edit of the picture. Zero for others.
  uint64_t path = 0;
};

using Fingerprints = std::vector<Fingerprint>;  // One for each example of a dataset.

// Reads every example of a stored split, which `options` opened. Large sets' fingerprints are
// cached, and then only new and changed files are read.
Fingerprints fingerprints_of(const Dataset& dataset, const DatasetOptions& options);

uint64_t hash_of_contents(std::string_view bytes);

// The hash of the picture that the example was converted from, so that a resized copy matches.
uint64_t hash_of_source(const EncodedExample& example);

// The indices of the examples that have the same contents, for each that several have.
std::vector<Indices> identical_examples(const Fingerprints& fingerprints);

// The index of the first example that is identical to each.
Indices originals_of(const Fingerprints& fingerprints);

// A hash of some examples with their labels, to tell whether data has changed. The order of the
// examples and the names of their files do not count. A split of records that has no fingerprints,
// as it may be a terabyte, is known by its labels and by a sample.
uint64_t hash_of_examples(const Dataset& dataset, const Indices& indices,
                          const Fingerprints& fingerprints);

// For workers to compare: the example's label and checksum, in words.
std::string describe_example(const Dataset& dataset, int64_t index);

}  // namespace tic
