#include "compiler/emit/link/Link.h"

#include "compiler/emit/link/Archive.h"
#include "compiler/emit/link/MemoryFile.h"
#include "runtime/abi/Library.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

LLD_HAS_DRIVER(elf)

namespace snncc {
namespace {

/// Returns the path of a file or a kit in lib/snncc.
std::string findInstalled(llvm::StringRef name) {
  namespace path = llvm::sys::path;
  const std::string compiler = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  llvm::SmallString<128> found = path::parent_path(path::parent_path(compiler));
  path::append(found, "lib", "snncc", name);
  if (!llvm::sys::fs::exists(found))
    throw Error(found.str(), "this part of snncc, from which programs are linked, is missing",
                "keep snncc's bin and lib folders together, or link to snncc where it is; a "
                "build with SNNCC_HOST_ONLY has no aarch64");
  return std::string(found);
}

/// One run of lld.
class Linker {
public:
  explicit Linker(const CpuArchitecture &architecture)
      : architecture(architecture), kit(findInstalled(architecture.name)) {
    // Each further thread would reserve 72 MB of addresses, and a failure to start one aborts.
    add({"--threads=1", "--output=-"});
  }

  /// Takes options, and names of the kit's files.
  void add(llvm::ArrayRef<llvm::StringRef> words) {
    for (const llvm::StringRef word : words)
      arguments.push_back(word.starts_with("-") ? word.str() : kit + "/" + word.str());
  }

  void addFile(std::string_view contents, const std::string &option = "") {
    arguments.push_back(option + files.emplace_back(contents).path());
  }

  /// Adds the archives that the runtime needs. It takes only the members that it uses.
  void addArchives() { add({"libsnncc-io.a", "libz.a", "libstdc++.a", "libgcc.a", "libgcc_eh.a"}); }

  /// Adds those and the C library, and links a file that the system can load.
  void finish(OutputFile &output) {
    add({"--eh-frame-hdr", "-znow", "-znoexecstack"});
    add({"--gc-sections", "--icf=all", "--strip-all"});
    add(architecture.linkerOptions);
    addArchives();
    add({"libpthread.so.0", "libpthread_nonshared.a", "libdl.so.2", "libm.so.6", "libc.so.6",
         "libc_nonshared.a", "--as-needed", llvm::sys::path::filename(architecture.dynamicLoader),
         "crtendS.o", "crtn.o"});
    output.write(run());
  }

  /// lld would write a named file by way of a temporary one beside it, so it prints the result.
  std::string run() const {
    llvm::SmallVector<const char *> argv = {"ld.lld"};
    for (const std::string &argument : arguments)
      argv.push_back(argument.c_str());
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    unsigned status = 0;
    std::string linked = capturePrinted([&] {
      status = lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode;
    });
    if (status != 0)
      throw Error("snncc", "cannot link the program", llvm::StringRef(messages).trim());
    return linked;
  }

private:
  const CpuArchitecture &architecture;
  std::string kit;
  std::vector<MemoryFile> files;
  std::vector<std::string> arguments;
};

/// Lays out the one object of a static library.
constexpr std::string_view kObjectScript = R"(
/* libstdc++ refers to these weakly, which would leave them null after `cc -static`. */
EXTERN(__pthread_key_create pthread_once pthread_mutex_lock pthread_mutex_unlock pthread_cond_wait
       pthread_cond_signal pthread_cond_broadcast pthread_cond_destroy)
SECTIONS {
  /* A section for each function would make the file several times as large. */
  .text 0 : { *(.text .text.*) }
  .rodata 0 : { INPUT_SECTION_FLAGS(!SHF_MERGE) *(.rodata .rodata.*) }
  .gcc_except_table 0 : { *(.gcc_except_table .gcc_except_table.*) }
  .data.rel.ro 0 : {
    *(.data.rel.ro .data.rel.ro.*)
    /* The last link would put these symbols around the functions of every model together. */
    . = ALIGN(8);
    __start_snncc_forwarded = .;
    *(snncc_forwarded)
    __stop_snncc_forwarded = .;
  }
  .data 0 : { *(.data .data.*) }
  .bss 0 : { *(.bss .bss.*) }
  /* As with a shared library, the program's own constructors and destructors may call this one. */
  .init_array.00100 0 : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array) }
  .fini_array.00100 0 : { *(SORT_BY_INIT_PRIORITY(.fini_array.*)) *(.fini_array) }
  /DISCARD/ : { *(.comment .llvm_addrsig .note.stapsdt .stapsdt.base) }
})";

/// These calls go to runtime/support/StandIns.cpp.
constexpr std::array kWrapped{"floor", "floorf",          "ceil", "ceilf", "round",
                              "ilogb", "_Unwind_Find_FDE"};

} // namespace

void linkExecutable(std::string_view object, const CpuArchitecture &architecture,
                    OutputFile &output, bool isTrainer) {
  Linker linker(architecture);
  linker.add({"-pie", "--dynamic-linker=" + architecture.dynamicLoader.str(), "Scrt1.o", "crti.o",
              "crtbeginS.o"});
  linker.addFile(object);
  // The other parts refer to this one only by weak symbols, which draw nothing from an archive.
  if (isTrainer)
    linker.add({"--whole-archive", "libsnncc-trainer.a", "--no-whole-archive"});
  linker.add({"libsnncc-runner.a", "libsnncc-runtime.a"});
  linker.finish(output);
}

void linkSharedLibrary(std::string_view object, const CpuArchitecture &architecture,
                       const std::string &soname, const std::string &prefix, OutputFile &output) {
  Linker linker(architecture);
  // Every model's library exports the same names, so each must bind its own calls to itself.
  linker.add({"-shared", "-Bsymbolic", "-zdefs", "--soname=" + soname, "crti.o", "crtbeginS.o"});
  std::string exports = "snncc_*;";
  for (const abi::PrefixedFunction &function : abi::kPrefixedFunctions) {
    const std::string name = prefix + function.suffix;
    linker.add({fmt::format("--defsym={}={}", name, function.definition)});
    exports += fmt::format(" {};", name);
  }
  linker.addFile(fmt::format("{{ global: {} local: *; }};", exports), "--version-script=");
  linker.addFile(object);
  linker.add({"--whole-archive", "libsnncc-runtime.a", "--no-whole-archive"});
  linker.finish(output);
}

void linkStaticLibrary(std::string_view object, const CpuArchitecture &architecture,
                       const std::string &prefix, OutputFile &output) {
  Linker linker(architecture);
  // Groups are dissolved, or the last link would swap ours for the program's of the same name.
  // There is no --gc-sections, because here it would drop the unwind tables.
  linker.add({"--relocatable", "--force-group-allocation"});
  linker.addFile(kObjectScript, "--script=");
  for (const char *function : kWrapped)
    linker.add({fmt::format("--wrap={}", function)});
  linker.addFile(object);
  linker.add({"--whole-archive", "libsnncc-runtime.a", "--no-whole-archive"});
  linker.addArchives();
  output.write(archiveOf(linker.run(), prefix));
}

std::string apiHeader() { return std::string(mapFile(findInstalled(kHeaderName)).text()); }

} // namespace snncc
