sources_in(sources .)
snncc_library(snncc-upgrade ${sources} LINK snncc-emit snncc-io)
