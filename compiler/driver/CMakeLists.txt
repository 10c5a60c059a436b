snncc_program(snncc-opt SnnccOptMain.cpp LINK snncc-dialect)

snncc_program(snncc Diagnostics.cpp ReferenceCommand.cpp SnnccMain.cpp
              LINK snncc-import snncc-io snncc-reference)
