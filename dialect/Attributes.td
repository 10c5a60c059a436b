#ifndef SNN_ATTRIBUTES_TD
#define SNN_ATTRIBUTES_TD

include "dialect/Dialect.td"
include "dialect/Enums.td"

def SNN_FiringAttr : AttrDef<SNN_Dialect, "Firing"> {
  let mnemonic = "firing";
  let summary = "the conventions of a spiking neuron";
  let parameters = (ins EnumParameter<SNN_Fire>:$fire, EnumParameter<SNN_Reset>:$reset,
                        EnumParameter<SNN_ResetTiming>:$timing, "bool":$delaysOutput);
  let assemblyFormat = "`<` params `>`";
}

#endif
