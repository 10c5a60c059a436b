snncc_library(snncc-reference
  Cell.cpp Delays.cpp Interpreter.cpp Neuron.cpp Parameters.cpp Readout.cpp Rounding.cpp Scan.cpp
  Synapses.cpp Windows.cpp
  LINK snncc-dialect)
