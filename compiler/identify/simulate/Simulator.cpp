#include "compiler/identify/simulate/Simulator.h"

#include "llvm/Support/xxhash.h"

#include <numeric>

namespace snncc::identify {
namespace {

/// A split holds at most this many values before its groups move on.
constexpr size_t kMostHeldValues = size_t{1} << 23;

llvm::ArrayRef<uint8_t> bytesOf(const nir::Values &values) {
  return {reinterpret_cast<const uint8_t *>(values.data()), values.size() * sizeof(float)};
}

} // namespace

Simulator::Simulator(const Circuit &circuit) : circuit(circuit), delays(circuit.parts.size()) {
  for (const Part &part : circuit.parts) {
    nodes.push_back(part.make ? part.make() : nullptr);
    populations.emplace_back(part.size, part.shown);
  }
}

void Simulator::run(llvm::ArrayRef<Entrant> entrants, llvm::ArrayRef<float> input, Visitor visit) {
  const size_t inputSize = circuit.parts.front().size;
  steps = input.size() / inputSize;
  std::vector<Group> pending(1);
  Group &all = pending.front();
  all.sequences.resize(circuit.parts.size());
  all.sequences.front() = std::make_shared<nir::Values>(inputSize);
  llvm::append_range(*all.sequences.front(), input);
  all.members.resize(entrants.size());
  std::iota(all.members.begin(), all.members.end(), 0);

  while (!pending.empty()) {
    Group group = std::move(pending.back());
    pending.pop_back();
    while (group.stage < circuit.stages.size() && circuit.stages[group.stage].tunables.empty())
      runStage(circuit.stages[group.stage++], {}, group.sequences);
    if (group.stage < circuit.stages.size())
      split(std::move(group), entrants, pending);
    else
      visit(std::span(*group.sequences[circuit.output]).subspan(circuit.parts[circuit.output].size),
            group.members);
  }
}

void Simulator::split(Group group, llvm::ArrayRef<Entrant> entrants, std::vector<Group> &pending) {
  const Stage &stage = circuit.stages[group.stage];
  std::vector<std::pair<const Variant *, size_t>> waiting;
  for (const size_t member : group.members)
    if (const Variant *variant = entrants[member].variantAt(group.stage))
      waiting.emplace_back(variant, member);
  llvm::sort(waiting);

  std::vector<Group> children;
  std::vector<uint64_t> hashes;
  const auto childWith = [&](Sequences sequences) -> Group & {
    uint64_t hash = 0;
    for (const size_t part : stage.results)
      hash = hash * 31 + llvm::xxh3_64bits(bytesOf(*sequences[part]));
    for (const auto [child, its] : llvm::zip_equal(children, hashes))
      if (its == hash && llvm::all_of(stage.results, [&](size_t part) {
            return bytesOf(*child.sequences[part]) == bytesOf(*sequences[part]);
          }))
        return child;
    hashes.push_back(hash);
    return children.emplace_back(Group{group.stage + 1, std::move(sequences), {}});
  };

  size_t valuesOfChild = 0;
  for (const size_t part : stage.parts)
    valuesOfChild += circuit.parts[part].size * steps;
  while (!waiting.empty() && children.size() * valuesOfChild < kMostHeldValues) {
    const Variant *variant = waiting.back().first;
    Sequences sequences = group.sequences;
    Group *child =
        runStage(stage, *variant, sequences) ? &childWith(std::move(sequences)) : nullptr;
    for (; !waiting.empty() && waiting.back().first == variant; waiting.pop_back())
      if (child)
        child->members.push_back(waiting.back().second);
  }

  if (!waiting.empty()) {
    group.members.clear();
    llvm::append_range(group.members, llvm::make_second_range(waiting));
    pending.push_back(std::move(group));
  }
  std::ranges::move(children, std::back_inserter(pending));
}

bool Simulator::runStage(const Stage &stage, const Variant &variant, Sequences &sequences) {
  for (const auto [index, tuning] : llvm::zip_equal(stage.tunables, variant))
    if (tuning.delays)
      delays[index] = tuning.delays;
    else
      populations[index].start(tuning);

  llvm::SmallVector<size_t> active;
  for (const size_t index : stage.parts) {
    const Part &part = circuit.parts[index];
    if (part.kind == Part::Kind::OutputDelay && delays[index]->front() == 0) {
      sequences[index] = sequences[part.sources.front().part];
    } else if (part.kind != Part::Kind::Input) {
      sequences[index] = std::make_shared<nir::Values>((steps + 1) * part.size);
      active.push_back(index);
    }
  }
  for (size_t step = 1; step <= steps; ++step)
    for (const size_t index : active)
      if (!stepPart(index, step, sequences))
        return false;
  return true;
}

/// `step` counts from 1, after the frame of zeros.
bool Simulator::stepPart(size_t index, size_t step, const Sequences &sequences) {
  const Part &part = circuit.parts[index];
  const auto frameOf = [&](Part::Source source, size_t stepsAgo = 0) {
    const size_t size = circuit.parts[source.part].size;
    const size_t frame = step - std::min(step, stepsAgo + source.lags);
    return llvm::MutableArrayRef(sequences[source.part]->data() + frame * size, size);
  };
  const llvm::MutableArrayRef<float> output = frameOf({index});

  if (part.kind == Part::Kind::Neuron)
    return populations[index].step(frameOf(part.sources.front()).data(), output.data());
  if (part.kind == Part::Kind::Fixed) {
    llvm::SmallVector<llvm::ArrayRef<float>, 2> inputs;
    for (const Part::Source source : part.sources)
      inputs.push_back(frameOf(source));
    nodes[index]->step(inputs, output);
  } else if (const nir::Values &late = *delays[index]; late.size() == 1) {
    llvm::copy(frameOf(part.sources.front(), static_cast<size_t>(late.front())), output.begin());
  } else {
    for (size_t n = 0; n < part.size; ++n)
      output[n] = frameOf(part.sources.front(), static_cast<size_t>(late[n]))[n];
  }
  return true;
}

} // namespace snncc::identify
