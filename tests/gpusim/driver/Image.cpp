#include "tests/gpusim/driver/Image.h"

#include "tests/gpusim/ptx/Module.h"

#include <cstring>
#include <elf.h>

namespace gpusim {

Image identifyImage(const char *bytes) {
  if (std::strncmp(bytes, ELFMAG, SELFMAG) != 0)
    return {false, peekTarget(bytes)};
  Elf64_Ehdr header;
  std::memcpy(&header, bytes, sizeof(header));
  // Version 8 of NVIDIA's ELF ABI moved the architecture from the first byte of the flags.
  int shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return {true, Sm(header.e_flags >> shift & 0xff)};
}

} // namespace gpusim
