#include "runtime/runner/compare/Findings.h"

#include "runtime/runner/console/Json.h"

namespace snncc::runner {
namespace {

/// Returns the name of the probed layer that gives these values, or an empty one.
std::string_view sourceOf(const Layer &layer) {
  if (layer.probe)
    return layer.probe->layer;
  for (const Layer &probed : probedLayers())
    if (probed.isOutput())
      return probed.probe->layer;
  return {};
}

std::vector<StateChange> stateAt(const Difference &difference, const Layer &layer,
                                 const Replay &replay) {
  std::vector<StateChange> changes;
  const std::string_view source = sourceOf(layer);
  const int64_t start = std::max<int64_t>(difference.step - 1, 0);
  for (const Layer &other : probedLayers()) {
    if (other.probe->layer != source || !other.probe->variable || other.channels != layer.channels)
      continue;
    const Excerpt excerpt =
        replay.take(other, difference.sample, {start, difference.step + 1 - start});
    StateChange &change = changes.emplace_back(
        StateChange{.name = other.name(),
                    .after = excerpt.actual[excerpt.startOf(difference.step) + difference.index]});
    if (start < difference.step)
      change.before = excerpt.actual[difference.index];
  }
  return changes;
}

std::optional<double> score(const Findings &findings, Outcome::Class Outcome::*chosen) {
  if (findings.labels.empty())
    return std::nullopt;
  int64_t correct = 0;
  for (size_t sample = 0; sample < findings.labels.size(); ++sample)
    correct += findings.verdict.samples[sample].*chosen == findings.labels[sample];
  return static_cast<double>(correct) / static_cast<double>(findings.labels.size());
}

Json toJson(const Difference &difference, const Findings &findings) {
  return {{"layer", findings.layerOf(difference).name()},
          {"sample", findings.numberOf(difference.sample)},
          {"step", findings.expected.hasSteps ? Json(difference.step) : Json()},
          {"index", difference.index},
          {"actual", difference.actual},
          {"expected", difference.expected}};
}

Json toJson(const Cause &cause) {
  Json json{{"kind", cause.kind}, {"message", cause.message}, {"advice", cause.advice}};
  if (cause.sample)
    json["sample"] = cause.sample;
  if (cause.factor)
    json["factor"] = cause.factor;
  if (cause.steps)
    json["steps"] = cause.steps;
  return json;
}

Json layersAsJson(const Findings &findings) {
  Json layers = Json::array();
  for (const Agreement &agreement : findings.verdict.layers)
    layers.push_back(
        {{"name", findings.expected.layers[layers.size()].layer.name()},
         {"samples_matching", agreement.samplesMatching},
         {"values", agreement.values},
         {"values_differing", agreement.valuesDiffering},
         {"max_abs_error", agreement.maxAbsError},
         {"first_difference", agreement.first ? toJson(*agreement.first, findings) : Json()}});
  return layers;
}

Table layersAsTable(const Findings &findings) {
  Table table{
      {"  layer", "samples matching", "values differing", "largest error", "first difference"}};
  for (const Agreement &agreement : findings.verdict.layers)
    table.push_back(
        {"  " + quote(findings.expected.layers[table.size() - 1].layer.name()),
         fmt::format("{} of {}", agreement.samplesMatching, findings.verdict.samples.size()),
         fmt::format("{} of {}", agreement.valuesDiffering, agreement.values),
         withDigits(agreement.maxAbsError, 3),
         agreement.first ? findings.describePlace(*agreement.first) : "none"});
  return table;
}

} // namespace

Findings::Findings(const Mismatch &mismatch, std::vector<int64_t> labels)
    : replay(mismatch.replay), expected(mismatch.expected), verdict(mismatch.verdict),
      labels(std::move(labels)), cause(findCause(mismatch)) {
  if (first() && expected.hasSteps)
    state = stateAt(*first(), layerOf(*first()), replay);
}

const char *Findings::headline() const {
  if (!passed())
    return "the outputs differ";
  return expected.holdsOutput() ? "the outputs agree"
                                : "the layers agree; the file does not hold the output";
}

const Difference *Findings::first() const {
  return verdict.differences.empty() ? nullptr : &verdict.differences.front();
}

const Layer &Findings::layerOf(const Difference &difference) const {
  return expected.layers[difference.layer].layer;
}

std::optional<double> Findings::accuracy() const { return score(*this, &Outcome::actualClass); }

std::optional<double> Findings::expectedAccuracy() const {
  return verdict.classLayer ? score(*this, &Outcome::expectedClass) : std::nullopt;
}

std::string Findings::describePlace(const Difference &difference) const {
  return fmt::format("sample {}{}, index {}", numberOf(difference.sample),
                     expected.hasSteps ? fmt::format(", step {}", difference.step) : "",
                     difference.index);
}

std::string Findings::describeFirst() const {
  const Difference &difference = *first();
  const bool hasNames = expected.hasProbes() || description().output->part_count > 0;
  return fmt::format("{}{}: got {}, expected {}",
                     hasNames ? quote(layerOf(difference).name()) + ", " : "",
                     describePlace(difference), describeNumber(difference.actual),
                     describeNumber(difference.expected));
}

std::string Findings::describeState() const {
  std::string list;
  for (const auto &[name, before, after] : state)
    appendItem(list, fmt::format("{}{}{}", quote(name),
                                 before ? fmt::format(" went from {} to ", describeNumber(*before))
                                        : " became ",
                                 describeNumber(after)));
  return list;
}

Json Findings::json() const {
  Json json{{"passed", passed()},
            {"output_checked", expected.holdsOutput()},
            {"device", replay.model.device()},
            {"samples", verdict.samples.size()},
            {"samples_matching", verdict.samplesMatching()},
            {"classes_matching", verdict.classesMatching()},
            {"max_abs_error", verdict.maxAbsError()},
            {"first_difference", first() ? toJson(*first(), *this) : Json()},
            {"cause", cause ? toJson(*cause) : Json()},
            {"layers", layersAsJson(*this)}};
  if (verdict.allowsTies)
    json["samples_excused"] = verdict.count(Outcome::Match::Excused);
  if (accuracy())
    json.update({{"accuracy", accuracy()}, {"expected_accuracy", expectedAccuracy()}});
  for (const auto &[name, before, after] : state)
    json["state"][name] = {{"before", before}, {"after", after}};
  return json;
}

std::string Findings::text() const {
  const std::string ofAll = fmt::format(" of {}", verdict.samples.size());
  const int64_t excused = verdict.count(Outcome::Match::Excused);
  const bool isShapeSwapped = expected.layout != replay.input.format().layout;
  Table lines{
      {"  samples matching",
       fmt::format("{}{}{}{}", verdict.samplesMatching(), ofAll,
                   excused > 0 ? fmt::format(", {} of them but for ties or rounding", excused) : "",
                   isShapeSwapped ? ", once the expected axes are exchanged to fit" : "")}};
  if (const std::optional<int64_t> classes = verdict.classesMatching())
    lines.push_back({"  classes matching", fmt::format("{}{}", *classes, ofAll)});
  if (accuracy())
    lines.push_back(
        {"  accuracy",
         fmt::format("{}{}", asPercent(*accuracy()),
                     expectedAccuracy() ? ", expected " + asPercent(*expectedAccuracy()) : "")});
  lines.push_back({"  largest error", withDigits(verdict.maxAbsError(), 3)});
  if (first())
    lines.push_back({"  first difference", describeFirst()});
  if (!state.empty())
    lines.push_back({"  in that step", describeState()});
  if (cause) {
    lines.push_back({"  likely cause", cause->message});
    lines.push_back({"  what to do", cause->advice});
  } else if (first()) {
    lines.push_back({"  what to do", adviceWithoutCause(expected, *first())});
  }
  return fmt::format("{}\n{}{}", headline(), layOut(lines),
                     expected.layers.size() > 1 || expected.hasProbes()
                         ? "\n" + layOut(layersAsTable(*this))
                         : "");
}

} // namespace snncc::runner
