#include "runtime/formats/csv/CsvReader.h"
#include "tests/unit/Files.h"

#include <array>
#include <utility>

namespace snncc::test {
namespace {

using formats::ValueKind;

/// As a slow pipe gives it: a byte at a time.
Lines trickle(std::string text, const std::string &encoding = {}) {
  return {"x.csv",
          [text = std::move(text), next = size_t{0}](std::span<char> out) mutable {
            return text.copy(out.data(), 1, std::min(next++, text.size()));
          },
          encoding};
}

std::vector<float> stepsOf(Lines lines, int64_t channels = 3) {
  formats::CsvReader rows(std::move(lines), {ValueKind::Real, {channels}});
  std::vector<float> values;
  for (std::vector<float> step(channels); rows.nextStep(reinterpret_cast<uint8_t *>(step.data()));)
    values.insert(values.end(), step.begin(), step.end());
  return values;
}

std::vector<int64_t> eventsOf(const std::string &text) {
  formats::CsvReader rows({"x.csv", toBytes(text)}, {ValueKind::Spikes, {128}});
  REQUIRE(rows.head.fields);
  std::vector<int64_t> values;
  while (const std::optional<formats::Event> event = rows.nextEvent())
    values.insert(values.end(), {event->t, event->x, event->y, event->p});
  return values;
}

TEST_CASE("csv: steps as people save them") {
  const std::string text =
      GENERATE("0.5,1,-2\n0,1.25,3\n", "0.5,1,-2\r\n0,1.25,3", "0.5,1,-2\r0,1.25,3\r",
               "\xEF\xBB\xBF"
               "0.5,1,-2\n0,1.25,3\n",
               "0.5\t1\t-2\n0\t1.25\t3\n", "0,5;1;-2\n0;1,250;3\n", "0,5\t1\t-2\n0\t1,25\t3\n",
               "\"0,5\",1,-2\n0,\"1,25\",3\n", " 0.5  1 -2\n0 1.25 3\n", "0.5, 1, -2\n0, 1.25, 3\n",
               "\n,,\n0.5,1,-2,\n\n,,\n0,1.25,3,\n \n", "Trial,2024\n\nA,B,C\n0.5,1,-2\n0,1.25,3\n",
               "sep=;\n0.5;1;-2\n0;1.25;3\n", "# 1 2 3\n5.0e-01,1e0,-2.0\n# pause\nFALSE,+1.25,3\n",
               ",0,1,2\n0,0.5,1,-2\n1,0,1.25,3\n", "Step,a,b,c\n0,0.5,1,-2\n1,0,1.25,3\n",
               "0,1,2\n0.5,1,-2\n0,1.25,3\n", "Trial\n1;2;3\n\n0,5;1;-2\n0;1,25;3\n",
               "t,x,y,z\n0,0.5,1,-2\n1,0,1.25,3\n", "X,Y,Z,Timestamp\n0.5,1,-2,7\n0,1.25,3,8\n",
               ",ts,x,y,z\n0,.1,0.5,1,-2\n1,.2,0,1.25,3\n", "# t x y z\n0 0.5 1 -2\n1 0 1.25 3\n");
  CAPTURE(text);
  const std::vector<float> clean{0.5, 1, -2, 0, 1.25, 3};
  CHECK(stepsOf({"x.csv", toBytes(text)}) == clean);
  CHECK(stepsOf(trickle(text)) == clean);
}

TEST_CASE("csv: steps that are damaged or ambiguous are refused by their cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"1,2\n", "line 1: the row has 2 values, but a step of the model has 3"},
      {"1,2,4\r\n\r\n1,2\r\n", "line 3: the row has 2 values"},
      {"0,5,1,5,2\n", "semicolons"},
      {"x,2,3\n1,2,3\n", "line 1: 'x,2,3' may be a damaged row"},
      {"1,2,4\n1,,3\n", "step 1, channel 1 holds nothing"},
      {"1,2,4\n#N/A,2,3\n", "holds '#N/A'"},
      {"1,2,1e39\n", "float32"},
      {"1,250\t2\t3\n", "thousands or decimals"},
      {"1.5;2;3\n1,250;2;3\n", "decimal mark"},
      {std::string("1\0,\0", 4), "not text"},
  }));
  CHECK_THROWS_WITH(stepsOf(trickle(text)),
                    StartsWith("x.csv: error: ") && ContainsSubstring(cause));
}

TEST_CASE("csv: titles are told from rows by what follows them") {
  const auto [text, channels] = GENERATE(table<std::string, int64_t>({
      {"Run 3\na,b\n.5,1.25\n", 2},
      {"Run 3\n.5,1.25\n", 2},
      {"Trial,3\nDate,2024-05-01\na,b\n.5,1.25\n", 2},
      {"-- Run 3 --\n.5,1.25\n", 2},
      {"2024-05-01\n.5,1.25\n", 2},
      {"Trial 3 2024\n.5,1.25\n", 2},
      {"Plot of x over t\na,b\n.5,1.25\n", 2},
      {"# 10Hz,20Hz\n.5,1.25\n", 2},
      {"0_left,1_right\nV,V\n.5,1.25\n", 2},
      {"time,a,b\n# calibrated\n2024-05-01 12:00,.5,1.25\n", 2},
      {"0.500;1.250\n", 2},
      {"t,x,y\n0,.5,1.25\n", 2},
      {"Time (s),X,Y\n0,.5,1.25\n", 2},
      {"time_ms,a,b\n0,.5,1.25\n", 2},
      {"t_1,t_2\n.5,1.25\n", 2},
      {",time,a,b\n0,.1,.5,1.25\n", 2},
      {"time,0,1\n.1,.5,1.25\n", 2},
      {"a,b,Time (s)\n.5,1.25,7\n", 2},
      {"Gr\xF6\xDF\x65;H\xF6he\n0,5;1,25\n", 2},
      {"\u901A\u90531,\u901A\u90532\n.5,1.25\n", 2},
      {"time,x\n0,.5\n1,1.25\n", 1},
      {"3 sensors\n.5\n1.25\n", 1},
      {",0\n0,0.5\n1,1.25\n", 1},
      {"Time, a\n0, 0.5\n1, 1.25\n", 1},
  }));
  CAPTURE(text);
  CHECK(stepsOf(trickle(text), channels) == std::vector<float>{0.5, 1.25});
}

TEST_CASE("csv: a doubtful start is neither dropped nor misread") {
  const auto [text, channels, cause] = GENERATE(table<std::string, int64_t, std::string>({
      {"a,b,c\nNA,NA,1\n1,0,0\n", 3, "line 2: sample 0, step 0, channel 0 holds 'NA'"},
      {"#N/A,#DIV/0!,#N/A\n1,0,0\n", 3, "holds '#N/A'"},
      {"a,b,c\nlost,lost,1\n1,0,0\n", 3, "line 2"},
      {"\u22120.5,\u22121.25,2\n1,2,3\n", 3, "line 1"},
      {"1\u00A0,2\u00A0,3\u00A0\n1,2,3\n", 3, "line 1"},
      {"1,2,4\n\u22121,2,3\n", 3, "ASCII"},
      {"50%;125%;2%\n1;2;3\n", 3, "line 1: '50%;125%;2%' may be a damaged row"},
      {"NA\n1\n", 1, "holds 'NA'"},
      {"a\n\u22121\n1\n", 1, "line 2"},
      {"a\n\"\"\n1\n", 1, "step 0, channel 0 holds nothing"},
      {"1\n\"\"\n1\n", 1, "step 1, channel 0 holds nothing"},
      {"Level\n0,5\n1,25\n", 1, "decimal commas"},
      {",a,b\n0,.5,1.25\n", 3, "unnamed index"},
      {"timestamp_us,x,p\n0,1,1\n", 3, "takes the unit of t"},
      {"t [ms],x,p\n0,1,1\n", 2, "takes the unit of t"},
      {"time_s,a\n0,1\n", 2, "the column 'time_s' and 1 value"},
      {"index,a\n0,2\n", 2, "the column 'index' and 1 value"},
      {"0,1,2\n1,2,4\n", 3, "line 1: '0,1,2' may be a header or the first step"},
      {"1,2,3\n", 3, "may be a header"},
      {",0,1\n0,.5,1.25\n", 3, "unnamed index"},
      {"1.250;2.000;3\n", 3, "thousands or decimals"},
      {"# columns: t x\n0,1\n", 2, "line 1: this names t and x"},
      {"[0.5,1.25,-2]\n[3,4.5,6]", 3, "no row holds numbers"},
      {",a,b\n0,1,\n", 2, "the row has 1 value"},
      {",a\n0,\n1,5\n", 1, "the row has 0 values"},
      {"-,-\n1,2\n", 2, "'-,-' may be a damaged row"},
      {"some text\n", 4, "no row holds numbers"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(stepsOf(trickle(text), channels), ContainsSubstring(cause));
}

TEST_CASE("csv: a header alone is no error, but endless text is") {
  CHECK(stepsOf(trickle("Run 3\na,b,c\n")).empty());
  const auto endless = [](std::span<char> out) { return std::string("no\n").copy(out.data(), 3); };
  CHECK_THROWS_WITH(stepsOf({"x.csv", endless}), ContainsSubstring("first 1000 rows"));
}

TEST_CASE("csv: what may have been misread gets a note") {
  const auto [text, channels, note] = GENERATE(table<std::string, int64_t, std::string>({
      {"1,2\n,\n3,4\n,\n5,6\n", 2, "line 2: rows without values"},
      {"a;b\n;\n1;2\n", 2, "line 2: rows without values"},
      {"1\n\n2\n", 1, "line 2: rows without values"},
      {"Title,\n,\na,b\n1,2\n\n3,4\n,\n", 2, ""},
      {"0,1\n0.5,1.25\n", 2, "if it is a header"},
      {"0\n0.5\n", 1, "if it is a header"},
      {"0,1\n1,1\n", 2, ""},
  }));
  CAPTURE(text);
  formats::CsvReader rows(trickle(text), {ValueKind::Real, {channels}});
  while (rows.nextStep(nullptr)) {
  }
  REQUIRE(rows.notes.size() == (note.empty() ? 0 : 1));
  if (!note.empty())
    CHECK_THAT(rows.notes.front(), ContainsSubstring(note));
}

TEST_CASE("csv: a first row that numbers the columns is a header, or in doubt") {
  const auto firstStep = [](const std::string &text, ValueKind kind, int64_t channels) {
    std::vector<uint8_t> step(channels);
    formats::CsvReader({"x.csv", toBytes(text)}, {kind, {channels}}).nextStep(step.data());
    return step;
  };
  using Step = std::vector<uint8_t>;
  CHECK(firstStep("0,1,2\n1,0,1\n", ValueKind::Spikes, 3) == Step{1, 0, 1});
  CHECK(firstStep("1,2,3\n1,0,1\n", ValueKind::Spikes, 3) == Step{1, 0, 1});
  CHECK(firstStep("0,1\n1,0\n", ValueKind::Spikes, 2) == Step{0, 1});
  CHECK(firstStep("1,2,3,4,5,6\n0,1,2,3,4,5\n", ValueKind::Counts, 6) == Step{0, 1, 2, 3, 4, 5});
  CHECK(firstStep("a,b,c\n0,1,2\n", ValueKind::Counts, 3) == Step{0, 1, 2});
  CHECK(firstStep("# 0,1,2\n0,1,2\n", ValueKind::Counts, 3) == Step{0, 1, 2});
  CHECK(firstStep("2,3,4\n", ValueKind::Counts, 3) == Step{2, 3, 4});
  CHECK_THROWS_WITH(firstStep("0,1,2,3,4\n1,1,1,1,1\n", ValueKind::Counts, 5),
                    ContainsSubstring("may be a header"));
}

TEST_CASE("csv: events as people save them") {
  const std::string text =
      GENERATE("t,x,y,p\n9007199254740993,2,3,1\n", "P;Y;X;T\r\nTrue;3,0;2;9007199254740993\r\n",
               "\xEF\xBB\xBF\"t\",\"x\",\"y\",\"p\"\n\"9007199254740993\",2,3,1\n",
               "Left camera\n\nt\tx\ty\tp\t\n\n9007199254740993\t2\t3\t1\t\n",
               "# t x y p\n9.007199254740993000e+15 2.0e+00 3.0e+00 1.0e+00\n",
               "# columns: t x y p\nt,x,y,p\n9007199254740993,2,3,1\n",
               "Events with t and x\nt, x, y, p, note\n9007199254740993, 2, 3, 1\n",
               "# t x y p\n# t and x are whole\n9007199254740993 2 3 1\n",
               "timestamp,x,y,polarity\n9007199254740993,2,3,1\n",
               "time,t,x,y,on\n12:00,9007199254740993,2,3,1\n",
               ",t,x,y,p,note\n0,9007199254740993,2,3,1,\"a, b\"\n");
  CAPTURE(text);
  CHECK(eventsOf(text) == std::vector<int64_t>{9007199254740993, 2, 3, 1});
}

TEST_CASE("csv: events that are damaged or ambiguous are refused by their cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"t,x\n0.5,1\n", "whole microseconds"},
      {"t;x\n1.000;1\n", "thousands or decimals"},
      {"t,x\n5\n", "line 2: x is missing"},
      {"t,x\n5,0,1\n", "the header names 2"},
      {"t,x\n99999999999999999999,1\n", "whole number"},
      {"t,x,X\n", "x twice"},
  }));
  CHECK_THROWS_WITH(eventsOf(text), ContainsSubstring(cause));
}

std::string utf16(std::u16string_view text, bool isBigEndian) {
  std::string bytes = raw(std::vector(text.begin(), text.end()));
  for (size_t i = 0; isBigEndian && i < bytes.size(); i += 2)
    std::swap(bytes[i], bytes[i + 1]);
  return bytes;
}

TEST_CASE("csv: UTF-16 comes out as UTF-8, in either byte order") {
  const bool isBigEndian = GENERATE(false, true);
  // The first title character has a line feed among its bytes.
  std::u16string wide = u"\uFEFF\u010A\u20AC\U0001F600\r\n";
  constexpr int kRows = 20'000;
  for (int row = 0; row < kRows; ++row)
    wide += u"1\t\U0001F600\r\n";
  const std::string text = utf16(wide, isBigEndian);
  Lines lines =
      GENERATE(false, true) ? trickle(text, "UTF-16") : Lines("x.csv", toBytes(text), "utf-16");
  CHECK(lines.next() == "\u010A\u20AC\U0001F600");
  int rows = 0;
  while (lines.next() == "1\t\U0001F600")
    ++rows;
  CHECK(rows == kRows);
  CHECK(lines.number() == 20001);
}

TEST_CASE("csv: UTF-16 that is cut within a character gives no number") {
  const std::string text = utf16(u"\uFEFF1,2,4\n1,2,34", /*isBigEndian=*/false);
  CHECK(stepsOf(trickle(text, "UTF-16")).back() == 34);
  CHECK_THROWS_WITH(stepsOf(trickle(text.substr(0, text.size() - 1), "UTF-16")),
                    ContainsSubstring("cut short"));
}

TEST_CASE("csv: another encoding must be named, and known") {
  CHECK_THROWS_WITH(stepsOf(trickle(utf16(u"\uFEFF1,2,4\n", /*isBigEndian=*/false))),
                    ContainsSubstring("--encoding"));
  CHECK_THROWS_WITH(trickle("1,2,4\n", "no such"), ContainsSubstring("cannot decode 'no such'"));
  CHECK(stepsOf(trickle("Time (\xB5s);a\n7;0,5\n", "WINDOWS-1252"), 1) == std::vector{0.5F});
}

} // namespace
} // namespace snncc::test
