// Converts between the structs of the C API and the types that the file readers take.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/events/Binner.h"
#include "runtime/include/snncc.h"

namespace snncc::formats {

inline Port toPort(const snncc_port &port) {
  std::vector<Port> parts;
  parts.reserve(port.part_count);
  for (const snncc_port *part : std::span(port.parts, port.part_count))
    parts.push_back(toPort(*part));
  Port converted(static_cast<ValueKind>(port.kind), Shape(port.shape, port.shape + port.rank),
                 port.name ? port.name : "", std::move(parts));
  converted.isReduced = port.is_reduced != 0;
  return converted;
}

inline Event toEvent(const snncc_event &event) { return {event.t, event.x, event.y, event.p}; }

inline Binning toBinning(const snncc_binning &stated) {
  Binning binning{.stepNanoseconds = stated.step_nanoseconds,
                  .steps = stated.steps,
                  .width = stated.width,
                  .height = stated.height,
                  .clip = stated.clip};
  if (stated.origin)
    binning.origin = stated.origin == SNNCC_ORIGIN_FIRST
                         ? TimeOrigin{.isFirstEvent = true}
                         : TimeOrigin{.microseconds = stated.origin_microseconds};
  if (stated.unit_nanoseconds)
    binning.unit = static_cast<TimeUnit>(stated.unit_nanoseconds);
  if (stated.polarity)
    binning.polarity =
        stated.polarity == SNNCC_POLARITY_SIGNED ? Polarity::Signed : Polarity::Merge;
  if (stated.crop_width || stated.crop_height || stated.crop_left || stated.crop_top)
    binning.crop = Crop{stated.crop_width, stated.crop_height, stated.crop_left, stated.crop_top};
  return binning;
}

inline snncc_binning toApi(const Binning &binning) {
  snncc_binning stated{.size = sizeof(stated),
                       .step_nanoseconds = binning.stepNanoseconds,
                       .steps = binning.steps,
                       .width = binning.width,
                       .height = binning.height,
                       .clip = binning.clip};
  if (binning.origin) {
    stated.origin = binning.origin->isFirstEvent ? SNNCC_ORIGIN_FIRST : SNNCC_ORIGIN_FIXED;
    stated.origin_microseconds = binning.origin->microseconds;
  }
  if (binning.unit)
    stated.unit_nanoseconds = static_cast<int64_t>(*binning.unit);
  if (binning.polarity)
    stated.polarity =
        binning.polarity == Polarity::Signed ? SNNCC_POLARITY_SIGNED : SNNCC_POLARITY_MERGE;
  if (binning.crop) {
    stated.crop_width = binning.crop->width;
    stated.crop_height = binning.crop->height;
    stated.crop_left = binning.crop->left;
    stated.crop_top = binning.crop->top;
  }
  return stated;
}

} // namespace snncc::formats
