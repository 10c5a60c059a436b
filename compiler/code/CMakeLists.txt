sources_in(sources .)
snncc_library(snncc-code ${sources})
