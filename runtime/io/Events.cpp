#include "runtime/io/Events.h"

#include "runtime/io/Text.h"

#include <algorithm>
#include <array>

namespace snncc::io {
namespace {

struct Member {
  int64_t Event::*member;
  /// Its own name comes first. That one wins if a file has several.
  std::array<std::string_view, 4> names;

  bool isCalled(std::string_view name) const {
    return !name.empty() &&
           std::ranges::any_of(names, [&](auto known) { return equalsInAnyCase(known, name); });
  }
};

constexpr Member kTime{&Event::t, {"t", "ts", "time", "timestamp"}};
constexpr Member kColumn{&Event::x, {"x"}};
constexpr std::array kMembers{kTime, kColumn, Member{&Event::y, {"y"}},
                              Member{&Event::p, {"p", "pol", "polarity", "on"}}};
/// Passing over such a field would pour all samples into one.
constexpr Member kSample{nullptr, {"sample", "sample_id", "trial", "trial_id"}};

bool has(std::span<const std::string_view> names, const Member &member) {
  return std::ranges::any_of(names, [&](auto name) { return member.isCalled(name); });
}

} // namespace

bool EventFields::isKnown(std::string_view name) {
  return std::ranges::any_of(kMembers, [&](const Member &member) { return member.isCalled(name); });
}

bool EventFields::isTime(std::string_view name) { return kTime.isCalled(name); }

bool EventFields::areAmong(std::span<const std::string_view> names) {
  return has(names, kTime) && has(names, kColumn);
}

EventFields::EventFields(const Origin &origin, std::span<const std::string_view> names) {
  constexpr size_t kLongestList = 200;
  for (size_t column = 0; column < names.size(); ++column) {
    const std::string_view name = names[column];
    const auto known =
        std::ranges::find_if(kMembers, [&](const Member &member) { return member.isCalled(name); });
    if (kSample.isCalled(name))
      throw origin.error(
          concat("the field ", quote(name), " is not read, so all would be one sample"),
          "save a file for each sample, or an event .npz with offsets; or if this "
          "is one sample, remove the field");
    if (known == kMembers.end() ||
        (!equalsInAnyCase(name, known->names[0]) && has(names, {nullptr, {known->names[0]}}))) {
      if (!name.empty() && unused.size() < kLongestList)
        appendItem(unused, quote(name));
    } else if (const auto twin = std::ranges::find(present, known->member, &Field::member);
               twin != present.end()) {
      throw origin.error(concat("the events have ", twin->name, " twice: as ",
                                quote(names[twin->column]), " and as ", quote(name)));
    } else {
      present.push_back({known->names[0], known->member, column});
    }
  }
  if (!areAmong(names))
    throw origin.error(
        concat("events need the fields t and x", unused.empty() ? "" : ", but these have ", unused),
        "name them t, x, y and p, of which y and p may be left out");
}

std::vector<std::string> EventFields::checkAgainst(const Binner &binner,
                                                   const std::string &path) const {
  const auto lacks = [&](std::string_view name) {
    return std::ranges::count(present, name, &Field::name) == 0;
  };
  if (binner.hasRows() && lacks("y"))
    throw Error(path, "the events have no y, but the model takes images");
  if ((binner.hasPolarities() || binner.isSigned()) && lacks("p"))
    throw Error(path,
                concat("the events have no polarity, but ",
                       binner.isSigned() ? "the binning has polarity=signed"
                                         : "the model's input has a plane for each"),
                "give them a field p, pol, polarity or on");
  if (unused.empty())
    return {};
  return {concat("only t, x, y and p are read, and not ", unused)};
}

Binner binnerFor(const std::string &path, const Port &port, const std::optional<Binning> &binning) {
  if (!binning)
    throw Error(
        path, "the input is events, but the model has no binning to make steps of them",
        concat("pass --binning here or to the compiler, as in --binning ", Binning::kExample));
  return {*binning, port};
}

Error EventReader::refuse(int64_t sample, std::span<const Event> events, const Event &event,
                          const Binner &binner) const {
  return {path,
          concat("sample ", sample, ", ", positionOf(&event - events.data()), ": ",
                 binner.explainRefusal(event)),
          Binner::kCheckChannels};
}

} // namespace snncc::io
