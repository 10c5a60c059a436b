snncc_library(snncc-reference
  Cell.cpp Interpreter.cpp Neuron.cpp Parameters.cpp Readout.cpp Scan.cpp Synapses.cpp
  LINK snncc-dialect)
