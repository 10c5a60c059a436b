#include "runtime/formats/cameras/Decompressor.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <dlfcn.h>
#include <lz4frame.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

namespace snncc::formats {
namespace {

#ifdef __x86_64__

/// The link kit holds both libraries, so there is nothing to open.
struct Library {
  Library(const std::string & /*path*/, const char * /*file*/, const char * /*package*/) {}
};
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define SNNCC_LIBRARY_FUNCTION(member, name) decltype(&(name)) member = &(name)

#else

/// There are no static builds for this architecture, so the system's library is opened. It stays
/// loaded, for the next file.
class Library {
public:
  Library(const std::string &path, const char *file, const char *package)
      : path(path), file(file), package(package), handle(require(::dlopen(file, RTLD_NOW))) {}

  void *find(const char *name) const { return require(::dlsym(handle, name)); }

private:
  void *require(void *found) const {
    if (!found)
      throw Error(
          path,
          fmt::format("the file is compressed, and {} is needed to read it: {}", file, ::dlerror()),
          fmt::format("install it, as with: sudo apt install {}", package));
    return found;
  }

  std::string path;
  const char *file;
  const char *package;
  void *handle;
};
#define SNNCC_LIBRARY_FUNCTION(member, name)                                                       \
  decltype(&(name)) member = reinterpret_cast<decltype(&(name))>(find(#name))

#endif

class Lz4 final : public Decompressor, Library {
public:
  explicit Lz4(const std::string &path) : Library(path, "liblz4.so.1", "liblz4-1") {
    if (isError(createContext(&context, LZ4F_VERSION)))
      throw std::bad_alloc();
  }
  Lz4(const Lz4 &) = delete;
  ~Lz4() override { freeContext(context); }

  Result decompress(std::span<const uint8_t> frames, std::span<uint8_t> room) override {
    resetContext(context);
    size_t size = 0;
    size_t wanted = 0;
    while (!frames.empty() && size < room.size()) {
      size_t written = room.size() - size;
      size_t taken = frames.size();
      wanted = proceed(context, &room[size], &written, frames.data(), &taken, nullptr);
      if (isError(wanted))
        return {Outcome::Damaged};
      size += written;
      frames = frames.subspan(taken);
    }
    if (size == room.size())
      return {Outcome::NeedsRoom, size};
    return {wanted == 0 ? Outcome::Done : Outcome::Damaged, size};
  }

private:
  SNNCC_LIBRARY_FUNCTION(createContext, LZ4F_createDecompressionContext);
  SNNCC_LIBRARY_FUNCTION(resetContext, LZ4F_resetDecompressionContext);
  SNNCC_LIBRARY_FUNCTION(freeContext, LZ4F_freeDecompressionContext);
  SNNCC_LIBRARY_FUNCTION(proceed, LZ4F_decompress);
  SNNCC_LIBRARY_FUNCTION(isError, LZ4F_isError);
  LZ4F_dctx *context = nullptr;
};

/// This goes block by block, because the usual calls can reach the decoders of formats from before
/// Zstd 1.0, which cmake/LinkKit.cmake leaves out of programs.
class Zstd final : public Decompressor, Library {
public:
  explicit Zstd(const std::string &path) : Library(path, "libzstd.so.1", "libzstd1") {
    if (!context)
      throw std::bad_alloc();
  }
  Zstd(const Zstd &) = delete;
  ~Zstd() override { freeContext(context); }

  Result decompress(std::span<const uint8_t> frames, std::span<uint8_t> room) override {
    size_t size = 0;
    while (!frames.empty()) {
      beginFrame(context);
      while (const size_t wanted = bytesWanted(context)) {
        if (room.size() - size < kSpareRoom)
          return {Outcome::NeedsRoom, size};
        if (wanted > frames.size())
          return {Outcome::Damaged};
        const size_t written =
            proceed(context, &room[size], room.size() - size, frames.data(), wanted);
        if (isError(written))
          return {Outcome::Damaged};
        size += written;
        frames = frames.subspan(wanted);
      }
    }
    return {Outcome::Done, size};
  }

private:
  static_assert(kSpareRoom >= ZSTD_BLOCKSIZE_MAX);

  SNNCC_LIBRARY_FUNCTION(createContext, ZSTD_createDCtx);
  SNNCC_LIBRARY_FUNCTION(freeContext, ZSTD_freeDCtx);
  SNNCC_LIBRARY_FUNCTION(beginFrame, ZSTD_decompressBegin);
  SNNCC_LIBRARY_FUNCTION(bytesWanted, ZSTD_nextSrcSizeToDecompress);
  SNNCC_LIBRARY_FUNCTION(proceed, ZSTD_decompressContinue);
  SNNCC_LIBRARY_FUNCTION(isError, ZSTD_isError);
  ZSTD_DCtx *context = createContext();
};

} // namespace

std::unique_ptr<Decompressor> makeLz4Decompressor(const std::string &path) {
  return std::make_unique<Lz4>(path);
}

std::unique_ptr<Decompressor> makeZstdDecompressor(const std::string &path) {
  return std::make_unique<Zstd>(path);
}

} // namespace snncc::formats
