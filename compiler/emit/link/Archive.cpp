#include "compiler/emit/link/Archive.h"

#include "runtime/abi/Library.h"
#include "runtime/support/Error.h"

#include "llvm/ObjCopy/CommonConfig.h"
#include "llvm/ObjCopy/ELF/ELFConfig.h"
#include "llvm/ObjCopy/ELF/ELFObjcopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm::objcopy;
using llvm::cantFail;
using llvm::StringRef;

namespace snncc {
namespace {

/// The runtime names a symbol of the program by this prefix, where it has its own of that name.
constexpr StringRef kOuterPrefix = "__outer_";

void check(llvm::Error error) {
  if (error)
    throw Error("snncc", "cannot write the static library", llvm::toString(std::move(error)));
}

/// Makes every symbol local, and then exports the API's functions under second symbols. The
/// runtime's own calls stay with the local ones, whichever model's exports the program takes.
std::string hideAllButApi(llvm::object::ELFObjectFileBase &object, const std::string &prefix) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver names(memory);
  CommonConfig config;
  config.StripUnneeded = true;
  check(config.SymbolsToLocalize.addMatcher(
      NameOrPattern::create("*", MatchStyle::Wildcard, std::identity())));

  for (const llvm::object::ELFSymbolRef symbol : object.symbols()) {
    const StringRef name = cantFail(symbol.getName());
    // An export is protected, so that a shared library which takes it in calls its own model.
    const auto exportAs = [&](const llvm::Twine &exported, SymbolFlag binding) {
      config.SymbolsToAdd.push_back(
          {.SymbolName = names.save(exported),
           .SectionName = ".text",
           .Value = cantFail(symbol.getValue()),
           .Flags = {binding, SymbolFlag::Function, SymbolFlag::Protected}});
    };
    if (name.starts_with("snncc_") && symbol.getELFType() == llvm::ELF::STT_FUNC &&
        symbol.getBinding() == llvm::ELF::STB_GLOBAL)
      exportAs(name, SymbolFlag::Weak); // Every model's library has these.
    for (const abi::PrefixedFunction &function : abi::kPrefixedFunctions)
      if (name == function.definition)
        exportAs(prefix + function.suffix, SymbolFlag::Global);
    if (name.starts_with(kOuterPrefix))
      config.SymbolsToRename[name] = name.drop_front(kOuterPrefix.size());
  }

  std::string hidden;
  llvm::raw_string_ostream stream(hidden);
  check(elf::executeObjcopyOnBinary(config, ELFConfig(), object, stream));
  return hidden;
}

} // namespace

std::string archiveOf(const std::string &object, const std::string &prefix) {
  const std::string name = prefix + ".o";
  const auto parsed = cantFail(llvm::object::ObjectFile::createELFObjectFile({object, name}));
  const std::string hidden =
      hideAllButApi(llvm::cast<llvm::object::ELFObjectFileBase>(*parsed), prefix);
  std::string archive;
  llvm::raw_string_ostream stream(archive);
  check(llvm::writeArchiveToStream(stream, llvm::NewArchiveMember({hidden, name}),
                                   llvm::SymtabWritingMode::NormalSymtab,
                                   llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                   /*Thin=*/false));
  return archive;
}

} // namespace snncc
