snncc_tablegen(snncc-codegen-ods Passes.td Passes.h.inc "-gen-pass-decls -name=Codegen")

sources_in(sources . common cpu cpu/kernels cpu/schedule cpu/windows gpu gpu/kernels)
snncc_library(snncc-codegen ${sources} LINK snncc-code snncc-dialect snncc-target)
