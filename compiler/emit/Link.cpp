#include "compiler/emit/Link.h"

#include "compiler/emit/TemporaryFolder.h"
#include "runtime/io/MappedFile.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/Path.h"

LLD_HAS_DRIVER(elf)

namespace snncc {
namespace {

std::string findLinkKit(const CpuArchitecture &architecture) {
  namespace path = llvm::sys::path;
  const std::string compiler = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  llvm::SmallString<128> kit = path::parent_path(path::parent_path(compiler));
  path::append(kit, "lib", "snncc", architecture.name);
  if (!llvm::sys::fs::is_directory(kit))
    throw io::Error(kit.str(), "this folder, from which programs are linked, is missing",
                    "keep snncc's bin and lib folders together, or link to snncc where it is");
  return std::string(kit);
}

void runLld(llvm::ArrayRef<std::string> arguments) {
  llvm::SmallVector<const char *> argv = {"ld.lld"};
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    throw io::Error("snncc", "cannot link the program", llvm::StringRef(messages).trim());
}

} // namespace

void linkExecutable(std::string_view object, const CpuArchitecture &architecture,
                    io::OutputFile &output) {
  const std::string kit = findLinkKit(architecture);
  const TemporaryFolder folder;
  const std::string program = folder.pathOf("program");

  std::vector<std::string> arguments = {"-o", program, "-pie", "--dynamic-linker",
                                        architecture.dynamicLoader.str()};
  const auto add = [&](std::initializer_list<llvm::StringRef> words) {
    for (const llvm::StringRef word : words)
      arguments.push_back(word.starts_with("-") ? word.str() : kit + "/" + word.str());
  };
  // Mapping the output would turn a full disk into a signal.
  add({"--eh-frame-hdr", "--gc-sections", "--strip-all", "--no-mmap-output-file", "-znow",
       "-znoexecstack", "Scrt1.o", "crti.o", "crtbeginS.o"});
  arguments.push_back(folder.write("model.o", object));
  add({"libsnncc-runner.a", "libsnncc-runtime.a", "libsnncc-io.a", "libz.a", "libstdc++.a",
       "libgcc.a", "libgcc_eh.a"});
  add({"libpthread.so.0", "libpthread_nonshared.a", "libdl.so.2", "libm.so.6", "libc.so.6",
       "libc_nonshared.a", "--as-needed", llvm::sys::path::filename(architecture.dynamicLoader),
       "crtendS.o", "crtn.o"});
  runLld(arguments);

  output.write(io::mapFile(program).span);
}

} // namespace snncc
