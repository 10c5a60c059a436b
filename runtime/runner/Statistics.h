// `--stats`: firing rates, and the metrics of the NeuroBench package.
#pragma once

#include "runtime/runner/Activity.h"
#include "runtime/runner/Json.h"

namespace snncc::runner {

/// What is unknown for want of probes is null in JSON.
class Statistics {
public:
  /// `activity` has seen all of `input`.
  Statistics(const Activity &activity, const io::InputFile &input);

  Json json() const;
  std::string text() const;
  bool isComplete() const;

private:
  /// For each sample.
  struct Load {
    double dense = 0;
    std::optional<double> accumulates;
    std::optional<double> multiplyAccumulates;

    std::vector<Json::Member> members() const;
    std::vector<std::string> row(std::string name) const;
  };

  Load loadOf(std::span<const Traffic> connections) const;
  std::optional<double> connectionSparsity() const;

  const Activity &activity;
  double samples;
  double steps;
};

} // namespace snncc::runner
