// Reads a camera's events from HDF5, as DSEC and Prophesee lay them out, in constant memory.
#pragma once

#include "compiler/import/hdf5/Hdf5.h"
#include "runtime/formats/events/Events.h"

namespace snncc::hdf5 {

class Recording : public formats::EventReader {
public:
  static bool isIn(const Group &root) { return root.contains("CD") || root.contains("events"); }

  Recording(const std::string &file, const Group &root);

  int64_t size() const { return columns.front().size(); }

  std::span<const formats::Event> next() override;
  std::string positionOf(size_t index) const override;
  std::optional<formats::SensorSize> sensor() const override { return geometry; }
  bool isCamera() const override { return true; }

private:
  void openRecords(const Group &root);
  void openColumns(const Group &root);
  void readPiece();

  /// There is one series for each field, or one of records.
  std::vector<Series> columns;
  int64_t timeOffset = 0;
  std::optional<formats::SensorSize> geometry;

  std::vector<int64_t> values;
  /// The library is slow to start a read, so it reads many blocks at once.
  std::vector<formats::Event> piece;
  int64_t pieceStart = 0;
  /// These are the events that `next` last returned.
  Range block;
};

} // namespace snncc::hdf5
