sources_in(sources .)
snncc_library(snncc-target ${sources} LINK snncc-abi)
