#include "compiler/import/nir/conventions/Presets.h"

namespace snncc::nir {

llvm::ArrayRef<Preset> allPresets() {
  static const std::vector<Preset> presets = {
      {"snntorch",
       {"dt=1e-4", "v_gain=one", "i_gain=one", "if_gain=r", "reset=subtract",
        "reset_timing=delayed"},
       &kSnnTorch},
      {"spyx-0.1",
       {"dt=1", "v_gain=one", "i_gain=one", "if_gain=r", "reset=subtract", "reset_timing=delayed",
        "output_delay=1", "weight_layout=in_out"},
       &kHaikuSpyx},
      {"spyx-1",
       {"dt=1", "v_gain=one", "i_gain=one", "if_gain=r", "reset=subtract", "reset_timing=delayed",
        "output_delay=1", "subgraph_input=neuron", "flatten_order=hwc",
        "CubaLIF:reset_timing=immediate"},
       &kFlaxSpyx},
      {"norse", {"dt=1e-3", "i_gain=one", "if_gain=r"}, &kNorse},
      {"sinabs",
       {"dt=1", "decay=exp", "if_gain=r", "fire=multi", "reset=subtract", "LI:v_gain=one"},
       &kSinabs},
      {"rockpool",
       {"dt=1e-3", "decay=exp", "v_gain=one", "i_gain=decay", "if_gain=r", "fire=multi",
        "reset=subtract", "LI:v_gain=decay"},
       &kRockpool},
      {"spikingjelly", {"dt=1e-4", "if_gain=r_dt", "fire=ge", "v_start=reset"}, &kSpikingJelly},
      {"nir", {}, nullptr}};
  return presets;
}

std::vector<Setting> Preset::settings() const {
  std::vector<Setting> parsed;
  parsed.reserve(changes.size());
  for (const std::string &change : changes)
    parsed.push_back(Setting::parse(change, name));
  return parsed;
}

std::string listPresets() {
  std::string list;
  for (const Preset &preset : allPresets())
    appendItem(list, preset.name);
  return list;
}

const Preset &presetNamed(llvm::StringRef name, const std::string &file) {
  for (const Preset &preset : allPresets())
    if (preset.name == name)
      return preset;
  throw Error(file, "unknown preset " + quote(name), "the presets are " + listPresets());
}

} // namespace snncc::nir
