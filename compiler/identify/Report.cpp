#include "compiler/identify/Report.h"

#include "compiler/identify/Space.h"
#include "compiler/import/Messages.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <nlohmann/json.hpp>

namespace snncc::identify {
namespace {

using Json = nlohmann::ordered_json;
/// Returns the value for --input, or null for counts, which need no option.
const char *inputOption(const Findings &findings) {
  if (findings.inputKind == snn::ValueKind::Counts)
    return nullptr;
  return findings.inputKind == snn::ValueKind::Real ? "real" : "spikes";
}

std::vector<std::string> optionsOf(const Result &result, const Findings &findings) {
  std::vector<std::string> words = {"--from", result.preset->name};
  for (const nir::Setting &setting : result.settings)
    llvm::append_values(words, "--set", setting.spelling());
  if (const char *kind = inputOption(findings))
    llvm::append_values(words, "--input", kind);
  if (findings.outputFrom)
    llvm::append_values(words, "--output-from", *findings.outputFrom);
  return words;
}

/// Quotes a word for the shell, since a node's name may hold any character.
std::string forShell(llvm::StringRef word) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("-_.:=/").contains(c);
  };
  if (llvm::all_of(word, isPlain))
    return word.str();
  std::string quoted = "'";
  for (const char c : word)
    if (c == '\'')
      quoted += R"('\'')";
    else
      quoted += llvm::isASCII(c) && !llvm::isPrint(c) ? '?' : c;
  return quoted + "'";
}

std::string commandLineOf(const Result &result, const Findings &findings) {
  return llvm::join(llvm::map_range(optionsOf(result, findings), forShell), " ");
}

Json valueOf(const std::string &text) {
  const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return number.is_discarded() ? Json(text) : number;
}

/// The result has every key, so that it does not depend on the preset's values.
Json semanticsOf(const Result &result, const Findings &findings) {
  Json semantics = {{"preset", result.preset->name}};
  for (const nir::Option &option : nir::allOptions())
    semantics[option.key] = valueOf(option.spell({}));

  std::vector<nir::Setting> settings = result.preset->settings();
  llvm::append_range(settings, result.settings);
  std::vector<nir::Setting> scoped;
  for (const nir::Setting &setting : settings)
    if (setting.scope.empty()) {
      semantics[setting.option->key] = valueOf(setting.value);
      llvm::erase_if(scoped, [&](const nir::Setting &old) { return old.option == setting.option; });
    } else {
      scoped.push_back(setting);
    }
  semantics["overrides"] = Json::object();
  for (const nir::Setting &setting : scoped)
    semantics["overrides"][setting.scope][setting.option->key] = valueOf(setting.value);
  if (const char *kind = inputOption(findings))
    semantics["input"] = kind;
  return semantics;
}

std::vector<int64_t> differingSamples(const Result &result, const Findings &findings) {
  std::vector<int64_t> samples;
  for (int64_t sample = 0; sample < findings.samples.count; ++sample)
    if (!result.outcomes[sample].agrees)
      samples.push_back(findings.samples.first + sample);
  return samples;
}

struct Departure {
  std::string output; // This is empty unless there are several outputs.
  int64_t sample;
  Difference difference; // Its index counts within the output.
};

/// Finds the earliest difference. There is none if the model fails on each sample that differs.
std::optional<Departure> departureOf(const Result &result, const Findings &findings) {
  std::optional<Departure> earliest;
  for (int64_t sample = 0; sample < findings.samples.count; ++sample)
    if (const std::optional<Difference> &first = result.outcomes[sample].first)
      if (!earliest || first->step < earliest->difference.step)
        earliest = {.sample = findings.samples.first + sample, .difference = *first};
  if (!earliest)
    return std::nullopt;
  for (const formats::Port &part : findings.output.parts) {
    earliest->output = part.name;
    if (earliest->difference.index < elementCount(part.shape))
      break;
    earliest->difference.index -= elementCount(part.shape);
  }
  return earliest;
}

/// Returns a line for each value that also matches, with the scopes in which it does.
std::string describeOpen(llvm::ArrayRef<nir::Setting> open) {
  std::string lines;
  for (const nir::Option &option : nir::allOptions()) {
    llvm::MapVector<llvm::StringRef, std::vector<std::string>> scopesOf;
    for (const nir::Setting &setting : open)
      if (setting.option == &option)
        scopesOf[setting.value].push_back(setting.scope);
    if (option.key == "dt" && scopesOf.size() + 1 == kTimeSteps.size())
      lines += "  dt, with any value\n";
    else
      for (const auto &[value, scopes] : scopesOf)
        lines += fmt::format("  {}={}{}\n", option.key, value,
                             scopes.front().empty() ? "" : " for " + listNames(scopes));
  }
  return lines;
}

std::string describeMatches(const Findings &findings) {
  const Result &best = findings.matches.front();
  const size_t close = differingSamples(best, findings).size();
  std::string text = fmt::format("compile with\n  {}\nthe output then agrees on {} of {}\n",
                                 commandLineOf(best, findings), findings.samples.count - close,
                                 counted(findings.samples.count, "sample"));
  if (close > 0)
    text += fmt::format(
        "no conventions agree on all, but the rest {}",
        findings.needsFloat64
            ? "differ by rounding: they pass in the float64 of snncc reference, or with "
              "compare --allow-ties\n"
            : "differ by ties or rounding, and pass with compare --allow-ties\n");

  if (findings.matches.size() > 1)
    text += "\nthese match as well\n";
  for (const Result &other : llvm::drop_begin(findings.matches))
    text +=
        fmt::format("  {}{}\n", commandLineOf(other, findings),
                    other.presetFits && !best.presetFits ? "    # fits the file's contents" : "");
  return text + (findings.open.empty()
                     ? "\nthe data leaves no convention open\n"
                     : "\nthe data leaves these open: with any one of them, the output still "
                       "matches\n" +
                           describeOpen(findings.open));
}

std::string describeNearest(const Result &nearest, const Findings &findings) {
  std::string text = fmt::format(
      "the nearest is\n  {}\n  samples matching  {} of {}\n", commandLineOf(nearest, findings),
      findings.samples.count - differingSamples(nearest, findings).size(), findings.samples.count);
  if (const std::optional<Departure> departure = departureOf(nearest, findings)) {
    const auto &[output, sample, first] = *departure;
    text += fmt::format("  first difference  {}sample {}{}, index {}: got {}, expected {}\n",
                        output.empty() ? "" : quote(output) + ", ", sample,
                        findings.hasSteps ? fmt::format(", step {}", first.step) : "", first.index,
                        describeNumber(first.actual), describeNumber(first.expected));
  }
  return text;
}

Json nearestToJson(const Result &nearest, const Findings &findings) {
  Json difference;
  if (const std::optional<Departure> departure = departureOf(nearest, findings)) {
    const auto &[output, sample, first] = *departure;
    difference = {{"layer", output.empty() ? "output" : output},
                  {"sample", sample},
                  {"step", findings.hasSteps ? Json(first.step) : Json()},
                  {"index", first.index},
                  {"actual", first.actual},
                  {"expected", first.expected}};
  }
  return {{"semantics", semanticsOf(nearest, findings)},
          {"options", optionsOf(nearest, findings)},
          {"samples_matching", findings.samples.count - differingSamples(nearest, findings).size()},
          {"first_difference", difference}};
}

} // namespace

std::string describe(const Findings &findings) {
  if (!findings.matches.empty())
    return describeMatches(findings);
  return fmt::format("none of {} candidates gives the expected output\n{}", findings.candidates,
                     findings.nearest ? describeNearest(*findings.nearest, findings) : "");
}

std::string toJson(const Findings &findings) {
  Json json = {{"matches", Json::array()},
               {"options", Json::array()},
               {"close_samples", Json::array()},
               {"open", Json::array()},
               {"nearest", findings.nearest ? nearestToJson(*findings.nearest, findings) : Json()},
               {"samples", findings.samples.count},
               {"candidates", findings.candidates}};
  for (const Result &match : findings.matches) {
    json["matches"].push_back(semanticsOf(match, findings));
    json["options"].push_back(optionsOf(match, findings));
  }
  if (!findings.matches.empty())
    json["close_samples"] = differingSamples(findings.matches.front(), findings);
  for (const nir::Setting &setting : findings.open)
    json["open"].push_back(setting.spelling());
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

} // namespace snncc::identify
