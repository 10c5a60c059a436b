// The parser. It hands each instruction to the decoder as soon as it has read it.
#include "tests/gpusim/ptx/Module.h"

#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/machine/FloatEnvironment.h"
#include "tests/gpusim/ptx/Operands.h"

#include <algorithm>

namespace gpusim {
namespace {

struct TargetName {
  Sm sm;
  char suffix; ///< 'a' for one architecture only, 'f' for its family, or 0.
};

std::optional<TargetName> parseTargetName(std::string_view name) {
  if (!name.starts_with("sm_"))
    return std::nullopt;
  char suffix = name.back() == 'a' || name.back() == 'f' ? name.back() : '\0';
  std::optional<uint64_t> number = parseUnsigned(name.substr(3, name.size() - (suffix ? 4 : 3)));
  return number ? std::optional(TargetName{Sm(*number), suffix}) : std::nullopt;
}

class Parser {
public:
  Parser(std::string_view text, const LoadOptions &options, Module &module)
      : lexer(text), options(options), module(module) {}

  void parseModule() {
    try {
      parseVersion();
      parseTarget();
      lexer.expect(".address_size");
      lexer.expect("64");
      while (!lexer.peek().empty())
        parseTopLevel();
    } catch (const Error &error) {
      throw Error(error.result, kernelName.empty() ? "" : concat("kernel ", kernelName, ", "),
                  "line ", lexer.line(), opcode.empty() ? "" : concat(" (", opcode, ")"), ": ",
                  error.what());
    }
  }

private:
  void parseVersion() {
    lexer.expect(".version");
    std::string_view text = lexer.take();
    size_t dot = text.size() - 2;
    auto major = parseUnsigned(text.substr(0, dot)), minor = parseUnsigned(text.substr(dot + 1));
    if (text.size() < 3 || text[dot] != '.' || !major || !minor)
      invalidPtx("'", text, "' is not a version");
    header.version = Ptx(*major * 10 + *minor);
    if (header.version > options.newestVersion)
      throw Error(Result::UnsupportedPtxVersion, "unsupported .version ", header.version,
                  "; this driver reads up to ", options.newestVersion);
  }

  void parseTarget() {
    lexer.expect(".target");
    std::string_view name = lexer.word();
    std::optional<TargetName> target = parseTargetName(name);
    std::optional<Ptx> first = target ? firstPtxFor(target->sm) : std::nullopt;
    if (!first || (target->suffix && target->sm < Sm{target->suffix == 'a' ? 90 : 100}))
      invalidPtx("unknown .target ", name);
    if (target->suffix)
      first = std::max(*first, Ptx{target->suffix == 'a' ? 80 : 88});
    if (header.version < *first)
      invalidPtx(".version ", header.version, " does not know .target ", name, ", which needs ",
                 *first);

    header.target = target->sm;
    bool sameFamily = int(header.target) / 10 == int(options.device) / 10;
    if (header.target > options.device || (target->suffix == 'f' && !sameFamily) ||
        (target->suffix == 'a' && header.target != options.device))
      invalidPtx(".target ", name, " cannot run on this ", options.device, " device");
    if (lexer.accept(","))
      lexer.expect("debug");
  }

  void parseTopLevel() {
    bool isExtern = lexer.accept(".extern");
    if (!isExtern && !lexer.accept(".visible"))
      lexer.accept(".weak");
    std::string_view directive = lexer.word();
    if (directive == ".shared")
      parseModuleVariable(Space::Shared, isExtern);
    else if (isExtern || directive == ".func")
      invalidPtx("functions and external symbols are not supported: kernels must stand alone");
    else if (directive == ".entry")
      parseKernel();
    else if (directive == ".global" || directive == ".const")
      parseModuleVariable(directive == ".global" ? Space::Global : Space::Const, false);
    else if (directive == ".section")
      skipPast("}");
    else if (!skipAnnotation(directive))
      invalidPtx("unknown directive '", directive, "'");
  }

  /// Skips a directive that changes no result, if it is one.
  bool skipAnnotation(std::string_view directive) {
    if (directive == ".pragma")
      skipPast(";");
    else if (directive == ".file" || directive == ".loc")
      lexer.skipLine();
    else
      return false;
    return true;
  }

  void skipPast(std::string_view end) {
    while (!lexer.accept(end))
      lexer.take();
  }

  // Variables.

  struct Declaration {
    std::string_view name;
    Type element;
    DeclaredVariable declared;
  };

  Type parseTypeDirective() {
    std::string_view word = lexer.word();
    std::optional<Type> type = word.starts_with('.') ? parseType(word.substr(1)) : std::nullopt;
    if (!type)
      invalidPtx("unknown type '", word, "'");
    return *type;
  }

  uint32_t parseAlignment() {
    uint64_t alignment = lexer.integer();
    if (!std::has_single_bit(alignment) || alignment > 65536)
      invalidPtx("bad alignment ", alignment);
    return alignment;
  }

  /// Reads what follows the state space, as in `.align 4 .b8 name[16]`.
  Declaration parseDeclaration(Space space) {
    uint32_t alignment = lexer.accept(".align") ? parseAlignment() : 1;
    Type element = parseTypeDirective();
    if (space == Space::Param && lexer.accept(".ptr")) {
      // These describe what the parameter points to.
      for (std::string_view pointee : {".global", ".shared", ".const", ".local"})
        lexer.accept(pointee);
      if (lexer.accept(".align"))
        parseAlignment();
    }
    std::string_view name = lexer.word();
    uint64_t size = element.bytes();
    while (lexer.accept("[")) {
      uint64_t extent = lexer.peek() == "]" ? 0 : lexer.integer();
      size *= extent;
      if (extent > UINT32_MAX || size > UINT32_MAX)
        invalidPtx("'", name, "' is too large");
      lexer.expect("]");
    }
    Variable variable = {std::string(name), size, std::max(alignment, element.bytes())};
    return {name, element, {.variable = std::move(variable), .space = space}};
  }

  void parseModuleVariable(Space space, bool isExtern) {
    auto [name, element, declared] = parseDeclaration(space);
    declared.isDynamic = isExtern;
    if (space == Space::Const)
      constBytes += declared.variable.size;
    if (constBytes > kConstBytes)
      invalidPtx("the module declares more than ", kConstBytes, " bytes of const memory");
    if (space != Space::Shared) {
      Segment &segment =
          (space == Space::Const ? module.constants : options.global).add(declared.variable);
      if (space == Space::Global)
        module.globals.push_back(&segment);
      declared.address = segment.base;
      // Whatever the initialiser leaves out is zero.
      segment.markWritten(0, declared.variable.size);
      if (lexer.accept("="))
        parseInitializer(segment, element);
    }
    lexer.expect(";");
    if (!variables.emplace(name, std::move(declared)).second)
      invalidPtx("'", name, "' is defined twice");
  }

  void parseInitializer(Segment &segment, Type element) {
    bool isList = lexer.accept("{");
    uint64_t offset = 0;
    do {
      uint64_t bits = literalBits(lexer.literal(), element);
      if (offset + element.bytes() > segment.variable.size)
        invalidPtx("too many initial values for '", segment.variable.name, "'");
      std::memcpy(segment.data() + offset, &bits, element.bytes());
      offset += element.bytes();
    } while (isList && lexer.accept(","));
    if (isList)
      lexer.expect("}");
  }

  // Kernels.

  void parseKernel() {
    kernelName = lexer.word();
    if (std::ranges::count(module.kernels, kernelName, &Kernel::name))
      invalidPtx("the kernel is defined twice");
    Kernel &kernel = module.kernels.emplace_back();
    kernel.name = kernelName;
    kernel.constants = &module.constants;

    KernelBuilder builder(kernel, variables);
    if (lexer.accept("(") && !lexer.accept(")")) {
      do {
        lexer.expect(".param");
        parseKernelVariable(builder, Space::Param);
      } while (lexer.accept(","));
      lexer.expect(")");
    }
    while (!lexer.accept("{"))
      parseTuningDirective(kernel);
    parseBody(builder);
    builder.finish(lexer.line());
    kernelName = {};
  }

  void parseKernelVariable(KernelBuilder &builder, Space space) {
    Declaration declaration = parseDeclaration(space);
    builder.declareVariable(declaration.name, std::move(declaration.declared));
  }

  void parseTuningDirective(Kernel &kernel) {
    std::string_view directive = lexer.word();
    if (directive == ".maxntid")
      kernel.maxBlockSize = parseBlockSize();
    else if (directive == ".reqntid")
      kernel.requiredBlockSize = parseBlockSize();
    else if (directive == ".minnctapersm" || directive == ".maxnreg")
      lexer.integer();
    else if (!skipAnnotation(directive))
      invalidPtx("unknown directive '", directive, "'");
    if (kernel.maxBlockSize && kernel.requiredBlockSize)
      invalidPtx(".maxntid and .reqntid cannot be used together");
  }

  Dim3 parseBlockSize() {
    Dim3 size = {uint32_t(lexer.integer()), 1, 1};
    for (size_t axis = 1; axis < size.size() && lexer.accept(","); ++axis)
      size[axis] = lexer.integer();
    return size;
  }

  void parseBody(KernelBuilder &builder) {
    for (int depth = 1; depth > 0;) {
      if (lexer.accept("{")) {
        builder.openScope();
        ++depth;
      } else if (lexer.accept("}")) {
        builder.closeScope();
        --depth;
      } else if (lexer.accept("@")) {
        Operand guard = parseScalarOperand(lexer);
        parseInstruction(builder, lexer.word(), guard);
      } else if (std::string_view word = lexer.word(); word.starts_with('.')) {
        parseBodyDirective(builder, word);
      } else if (lexer.accept(":")) {
        parseLabel(builder, word);
      } else {
        parseInstruction(builder, word, std::nullopt);
      }
    }
  }

  void parseBodyDirective(KernelBuilder &builder, std::string_view directive) {
    if (skipAnnotation(directive))
      return;
    if (directive == ".reg")
      parseRegisters(builder);
    else if (directive == ".local" || directive == ".shared")
      parseKernelVariable(builder, directive == ".local" ? Space::Local : Space::Shared);
    else
      invalidPtx("unknown directive '", directive, "'");
    lexer.expect(";");
  }

  void parseRegisters(KernelBuilder &builder) {
    Type type = parseTypeDirective();
    do {
      std::string_view name = lexer.word();
      std::optional<uint64_t> count;
      if (lexer.accept("<")) {
        count = lexer.integer();
        lexer.expect(">");
      }
      builder.declareRegisters(name, type, count);
    } while (lexer.accept(","));
  }

  void parseLabel(KernelBuilder &builder, std::string_view name) {
    if (!lexer.accept(".branchtargets"))
      return builder.defineLabel(name);
    std::vector<std::string_view> labels;
    do
      labels.push_back(lexer.word());
    while (lexer.accept(","));
    lexer.expect(";");
    builder.defineBranchTargets(name, std::move(labels));
  }

  void parseInstruction(KernelBuilder &builder, std::string_view word,
                        std::optional<Operand> guard) {
    opcode = word;
    int line = lexer.line();
    Statement statement = {std::move(guard), opcode, parseOperands(lexer), line};
    Decoder decoder(statement, header, builder);
    decodeInstruction(decoder);
    decoder.finish(options);
    opcode = {};
  }

  Lexer lexer;
  const LoadOptions &options;
  Module &module;
  ModuleHeader header;
  VariableTable variables;
  uint64_t constBytes = 0;
  std::string_view kernelName, opcode; // Errors name the kernel and opcode being read.
};

} // namespace

void loadPtx(std::string_view text, const LoadOptions &options, Module &module) {
  DefaultFloatEnvironment environment;
  Parser(text, options, module).parseModule();
}

Sm peekTarget(std::string_view text) {
  for (Lexer lexer(text); !lexer.peek().empty();)
    if (lexer.take() == ".target")
      return parseTargetName(lexer.peek()).value_or(TargetName{}).sm;
  return {};
}

} // namespace gpusim
