#include "compiler/import/text/TextFile.h"

#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace snncc {

std::string readTextFile(const std::string &path, int64_t mostBytes) {
  const Bytes contents = mapFile(path);
  llvm::StringRef text = contents.text();
  if (text.starts_with("ML\xEFR"))
    throw Error(path, "this is MLIR bytecode, not text", "print it as text with snncc-opt");
  if (std::ssize(text) > mostBytes)
    throw Error(path, fmt::format("the text is longer than {} bytes", mostBytes),
                "keep large arrays in an .npz or .safetensors file");

  std::string converted;
  const llvm::ArrayRef bytes(text.data(), text.size());
  if (llvm::hasUTF16ByteOrderMark(bytes) && bytes.size() % 2 == 0 &&
      llvm::convertUTF16ToUTF8String(bytes, converted))
    text = converted;
  text.consume_front("\xEF\xBB\xBF");
  if (text.contains('\0'))
    throw Error(path, "this is a binary file, but text was expected",
                "check the file's name and extension; save text as UTF-8");
  return text.str();
}

} // namespace snncc
