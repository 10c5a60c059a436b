#include "runtime/support/OutputFile.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"
#include "tests/unit/Files.h"

#include <sys/stat.h>

#include <array>

namespace snncc::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

void save(const std::string &path, OutputFile::Mode mode = OutputFile::Mode::Data) {
  OutputFile file(path, mode);
  file.write("ne");
  file.write("w");
  file.commit();
}

TEST_CASE("output: an older file stays until the commit, and nothing else is left") {
  const Folder folder;
  const bool commits = GENERATE(false, true);
  {
    OutputFile file(folder.write("out", "older"));
    file.write("new");
    CHECK(folder.read("out") == "older");
    if (commits)
      file.commit();
  }
  CHECK(folder.read("out") == (commits ? "new" : "older"));
  CHECK(folder.names() == Names{"out"});
}

TEST_CASE("output: a commit that fails leaves no temporary file") {
  const Folder folder;
  {
    OutputFile file(folder.path("out"));
    fs::create_directory(folder.path("out"));
    CHECK_THROWS_WITH(file.commit(), ContainsSubstring("a folder"));
  }
  CHECK(folder.names() == Names{"out"});
}

TEST_CASE("output: where the second of two files fails, the first is put back") {
  const Folder folder;
  const bool hadOlder = GENERATE(false, true);
  {
    OutputFile first(hadOlder ? folder.write("first", "older") : folder.path("first"));
    OutputFile second(folder.path("second"));
    first.write("new");
    fs::create_directory(folder.path("second"));
    CHECK_THROWS_WITH(OutputFile::commitTogether({&first, &second}), ContainsSubstring("a folder"));
  }
  CHECK(folder.names() == (hadOlder ? Names{"first", "second"} : Names{"second"}));
  if (hadOlder)
    CHECK(folder.read("first") == "older");
}

TEST_CASE("output: permissions follow the mode and the umask") {
  const Folder folder;
  const mode_t callers = ::umask(027);
  save(folder.path("data"));
  save(folder.path("program"), OutputFile::Mode::Executable);
  ::umask(callers);
  CHECK(fs::status(folder.path("data")).permissions() == static_cast<fs::perms>(0640));
  CHECK(fs::status(folder.path("program")).permissions() == static_cast<fs::perms>(0750));
}

TEST_CASE("output: a private file stays private") {
  const Folder folder;
  fs::permissions(folder.write("data", "older"), fs::perms::owner_read | fs::perms::owner_write);
  save(folder.path("data"));
  CHECK(fs::status(folder.path("data")).permissions() == static_cast<fs::perms>(0600));
}

TEST_CASE("output: a symbolic link stays, whether its target exists or not") {
  const Folder folder;
  if (GENERATE(false, true))
    folder.write("target", "older");
  fs::create_symlink("target", folder.path("link"));
  save(folder.path("link"));
  CHECK(fs::is_symlink(folder.path("link")));
  CHECK(folder.read("target") == "new");
  CHECK(isSameFile(folder.path("link"), folder.path("target")));
  CHECK_FALSE(isSameFile(folder.write("other", "new"), folder.path("target")));
}

TEST_CASE("output: devices are written, not replaced") {
  save("/dev/null");
  CHECK(fs::is_character_file("/dev/null"));
  if (fs::is_character_file("/dev/full"))
    CHECK_THROWS_WITH(save("/dev/full"), ContainsSubstring("the disk is full"));
}

TEST_CASE("output: a pipe gets the bytes in order") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const FileDescriptor reader(ends[0]);
  OutputFile file(fmt::format("/dev/fd/{}", ends[1]));
  ::close(ends[1]);
  file.writeAt(1, toBytes("b").span);
  file.writeAt(0, toBytes("a").span);
  file.commit();
  CHECK(mapFile(fmt::format("/dev/fd/{}", reader.get())).text() == "ab");
}

TEST_CASE("output: a path that cannot be written is refused before any work") {
  const Folder folder;
  CHECK_THROWS_WITH(OutputFile(folder.path("none/out")),
                    ContainsSubstring("the folder '" + folder.path("none/") + "' does not exist"));
  CHECK_THROWS_WITH(OutputFile(folder.path(".")), ContainsSubstring("a folder"));
  CHECK_THROWS_WITH(OutputFile(""), ContainsSubstring("empty"));
}

TEST_CASE("output: of files that belong together, none is replaced unless all can be") {
  const Folder folder;
  fs::create_directory(folder.path("gone"));
  {
    OutputFile first(folder.write("first", "older"));
    OutputFile second(folder.path("gone/second"));
    fs::remove_all(folder.path("gone"));
    CHECK_THROWS_WITH(OutputFile::commitTogether({&first, &second}), ContainsSubstring("second"));
  }
  CHECK(folder.read("first") == "older");
  CHECK(folder.names() == Names{"first"});
}

} // namespace
} // namespace snncc::test
