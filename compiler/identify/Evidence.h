// The input, the output that a framework gave for it, and how ours compares with that.
#pragma once

#include "compiler/reference/Readout.h"
#include "dialect/Ops.h"
#include "runtime/formats/input/InputFile.h"
#include "runtime/judge/rounding/Specimen.h"

#include <mutex>

namespace snncc::identify {

struct EvidenceFiles {
  std::string inputPath;
  std::string expectedPath;
  std::optional<snn::ValueKind> inputKind;   // The default is counts, or real if the data needs it.
  formats::InputFormat format;               // The expected output has the same layout.
  std::optional<reference::Readout> readout; // The default is steps or sum, by the expected shape.
  std::optional<double> rtol;
  std::optional<double> atol;
};

struct Difference {
  int64_t step; // This is 0 in a readout.
  int64_t index;
  double actual;
  double expected;
};

/// How an output compares with the expected one. The default is for a model that fails.
struct Outcome {
  bool agrees = false;
  /// The predicted class is the same, and `judge::areSumsClose` holds. It remains to be shown that
  /// rounding is the cause.
  bool isClose = false;
  /// This runs from 0 for equal outputs to 1 for outputs that share nothing, as when one is silent.
  double distance = 1;
  std::optional<Difference> first;
};

/// The first steps of a sample.
struct Sample {
  /// `output` is [steps][channels].
  Outcome judge(std::span<const float> output) const;
  /// Returns the readout, or nothing if every step is expected.
  std::optional<snncc_readout> summary() const;

  int64_t steps;
  reference::Readout readout;
  std::vector<float> input;     // The layout is [steps][channels].
  std::vector<double> expected; // The layout is the same, unless this is a readout.
  std::vector<judge::rounding::Output> outputs;
  /// It is set if the sample is whole, and the model has classes.
  std::optional<judge::Tolerance> classTolerance;
};

class Evidence {
public:
  /// Throws an Error unless the files fit the model's ports and each other, and the expected
  /// output shows something.
  Evidence(const EvidenceFiles &files, snn::ModelOp model);

  int64_t samples() const { return input->samples(); }
  int64_t steps() const { return input->steps(); }
  /// Returns the index that sample 0 has in the files.
  int64_t firstSample() const { return input->firstSample(); }
  bool hasSteps() const { return readout == reference::Readout::Steps; }
  snn::ValueKind inputKind() const { return kind; }
  const formats::Port &outputPort() const { return output; }
  std::vector<std::string> notes() const { return input->notes(); }

  /// Whether another model's frames have the same sizes.
  bool suits(snn::ModelOp model) const;

  /// Returns the first step at which a sample's expected output is not silent, if there is one.
  std::optional<int64_t> onset(int64_t sample) const { return surveys[sample].onset; }

  /// Any thread may call it. A readout needs all steps.
  Sample load(int64_t sample, int64_t stepCount);

private:
  struct Survey {
    std::vector<judge::Bound> bounds;
    std::optional<int64_t> onset;
  };

  void openInput(const EvidenceFiles &files, formats::Port port);
  void openExpected(const EvidenceFiles &files);
  Survey survey(int64_t sample);
  std::vector<double> readExpected(size_t array, int64_t sample, int64_t rows);

  snn::ValueKind kind;
  formats::Port output;
  reference::Readout readout = reference::Readout::Steps;
  std::optional<formats::InputFile> input;
  std::vector<formats::Sequences> expected; // This and `tolerances` follow the output's arrays.
  std::vector<judge::Tolerance> tolerances;
  std::vector<Survey> surveys;
  std::mutex reading;
};

} // namespace snncc::identify
