#include "compiler/import/onnx/build/Neurons.h"

namespace snncc::onnx {
namespace {

bool isPerNeuron(const Signal &user, const Signal &source) {
  return isElementwise(user.op) && isElementwise(source.op) && user.size() == source.size();
}

} // namespace

Neurons::Neurons(Step &step) : step(step), frames(step.signals.size()) {
  for (const Signal *signal : step.signals)
    upstream.push_back(step.upstreamOf(*signal, [](const Signal &user, const Read &read) {
      return isPerNeuron(user, *read.source);
    }));

  const auto uses = step.uses();
  for (const Signal *signal : step.signals) {
    // A neuron ends at its spikes, even if the next one takes them without a layer in between.
    const bool fires = signal->range.kind() != snn::ValueKind::Real && shareCycle(*signal, *signal);
    const auto leavesCell = [&](const Use &use) {
      return !use.user || !isPerNeuron(*use.user, *signal) ||
             (fires && !shareCycle(*use.user, *signal));
    };
    frames[signal->index] = !signal->isConstant() && signal->op != Op::Elapsed &&
                            llvm::any_of(uses[signal->index], leavesCell);
  }
}

bool Neurons::shareCycle(const Signal &first, const Signal &second) const {
  return upstream[first.index][second.index] && upstream[second.index][first.index];
}

const Signal *Neurons::spikesOf(const Signal &signal) const {
  for (const size_t index : upstream[signal.index].set_bits())
    if (const Signal *other = step.signals[index]; other != &signal && isFrame(*other) &&
                                                   other->range.kind() != snn::ValueKind::Real &&
                                                   shareCycle(*other, signal))
      return other;
  return nullptr;
}

bool Neurons::mayBeMember(const Neuron &neuron, const Signal &source) const {
  return source.op == Op::Elapsed || (isPerNeuron(*neuron.output, source) &&
                                      (!isFrame(source) || shareCycle(*neuron.output, source)));
}

bool Neurons::addMember(Neuron &neuron, const Signal &signal,
                        const llvm::BitVector &waiting) const {
  if (!neuron.members.insert(&signal))
    return true;
  const auto isAtOnce = [](const Signal &, const Read &read) { return read.delay == 0; };
  return llvm::all_of(signal.reads, [&](const Read &read) {
    const Signal &source = *read.source;
    if (read.delay > 0)
      return true;
    if (mayBeMember(neuron, source))
      return addMember(neuron, source, waiting);
    neuron.outside.emplace_back(&signal, &read);
    return !waiting[source.index] && !step.upstreamOf(source, isAtOnce).anyCommon(waiting);
  });
}

std::optional<Neuron> Neurons::plan(const Signal &output, const llvm::BitVector &waiting) const {
  Neuron neuron{.output = &output};
  if (!addMember(neuron, output, waiting))
    return std::nullopt;
  for (size_t next = 0; next < neuron.members.size(); ++next) {
    const Signal *member = neuron.members[next];
    if (member->op == Op::Elapsed)
      neuron.states.insert(member);
    for (const Read &read : member->reads) {
      if (read.delay == 0)
        continue;
      Neuron larger = neuron;
      if (read.delay == 1 && mayBeMember(neuron, *read.source) &&
          addMember(larger, *read.source, waiting)) {
        neuron = std::move(larger);
        neuron.states.insert(read.source);
      } else {
        neuron.outside.emplace_back(member, &read);
      }
    }
  }
  return neuron;
}

} // namespace snncc::onnx
