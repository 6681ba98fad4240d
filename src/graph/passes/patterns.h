#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "graph/graph.h"

// For passes that look for patterns of ops.
namespace tic::patterns {

using Ports = std::vector<Port>;

inline Ports& operator+=(Ports& first, const Ports& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Ports operator+(Ports first, const Ports& second) { return first += second; }

// A node that is known to hold a T.
template <typename T>
struct Match {
  int node;
  T op;
  Ports inputs;
};

template <typename T>
std::optional<Match<T>> match(const Graph& graph, int node) {
  const T* op = graph.nodes()[node].op.as<T>();
  if (op == nullptr) return std::nullopt;
  return Match<T>{node, *op, graph.nodes()[node].inputs};
}

// The first T that has this value as this input.
template <typename T>
std::optional<Match<T>> match_reader(const Graph& graph, Port value, size_t input = 0) {
  for (int node = value.node + 1; node < graph.nodes().size(); ++node) {
    const Ports& inputs = graph.nodes()[node].inputs;
    if (input >= inputs.size() || inputs[input] != value) continue;
    if (auto found = match<T>(graph, node)) return found;
  }
  return std::nullopt;
}

inline bool has_one_reader(const Graph& graph, Port value) {
  const auto reads = [&](const Node& node) { return std::ranges::count(node.inputs, value) > 0; };
  const auto is_value = [&](const auto& named) { return named.second == value; };
  return std::ranges::count_if(graph.nodes(), reads) == 1 &&
         std::ranges::none_of(graph.outputs(), is_value) &&
         std::ranges::none_of(graph.assignments(), is_value);
}

}  // namespace tic::patterns
