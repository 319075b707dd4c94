#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <limits>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/corrections.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/scratch_test.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

UserTable parse(const std::string& text) { return UserTable::parse(text, "t.csv", {"file", "x"}); }

TEST(Csv, WritesNumbersPlainlyAndTextAsText) {
  const Table table{{"a", "b", "c"},
                    {{100000.0, -0.0, std::int64_t{614454277}},
                     {"CUL4, 5"s, "=A1"s, "-12.5"s},
                     {Cell(), std::numeric_limits<double>::quiet_NaN(), rounded(0.1 + 0.2, 3)}}};
  EXPECT_EQ(to_csv(table), "a,b,c\n100000,0,614454277\n\"CUL4, 5\",'=A1,-12.5\n,,0.3\n");
}

TEST(Csv, AnyTextAndNumberComeBack) {
  EXPECT_TRUE(rc::check([](double number) {
    const std::string text =
        *rc::gen::container<std::string>(rc::gen::elementOf("a1 ,;|\"'=-@#\n"s));
    const UserTable table = parse(to_csv({{"file", "x"}, {{text, number}}}));
    RC_ASSERT(table.size() == 1U);
    RC_ASSERT(table.number(0, 1) == number);
    if (trimmed(text) == text) RC_ASSERT(std::string(table.text(0, 0)) == text);
  }));
}

TEST(UserTable, ReadsOneTableHoweverItWasSaved) {
  for (const std::string& text : {
           "file,x\né,1234.5\n"s,
           "\xef\xbb\xbf"
           "FILE;X\r\né;1234,5\r\n;\r\n"s,
           "sep=;\nfile;x\né;1.234,5"s,
           "My file, with a title\n\n File \t X \n\t\né\t1,234.5\n"s,
           "file|x|\r\xe9|+1234.5|\r"s,
           "\"file\",\"x\"\n# a remark\n\"é\",\"1 234,5\"\nfile,x\n"s,
           "\xff\xfe"
           "f\0i\0l\0e\0,\0x\0\n\0\xe9\0,\0"
           "1\0"
           "2\0"
           "3\0"
           "4\0.\0"
           "5\0"s,
       }) {
    const UserTable table = parse(text);
    ASSERT_EQ(table.size(), 1) << text;
    EXPECT_EQ(table.text(0, table.find({"file"}).value()), "é") << text;
    EXPECT_EQ(table.number(0, table.find({"x"}).value()), 1234.5) << text;
  }
}

TEST(UserTable, TakesTheDecimalMarkFromOtherCellsOrAsks) {
  EXPECT_EQ(parse("file;x\na;1,234\nb;2,5\n").number(0, 1), 1.234);
  EXPECT_EQ(parse("file;x\na;1,234\nb;2.5\n").number(0, 1), 1234);
  EXPECT_EQ(parse("file;x\na;1.234\nb;2,5\n").number(0, 1), 1234);
  EXPECT_EQ(parse("file,x\na,1.234\n").number(0, 1), 1.234);
  for (const char* text : {"file;x\na;1,234\n", "file;x\na;1.234\n"}) {
    EXPECT_THAT(error_of([&] { return parse(text).number(0, 1); }), HasSubstr("line 2: x \"1"));
  }
}

TEST(UserTable, NamesTheLineThatIsWrong) {
  const auto error = [](const std::string& text) {
    return error_of([&] { return parse(text).number(0, 1); });
  };
  EXPECT_THAT(error("file,x\n\na,1,5\n"), HasSubstr("t.csv, line 3: it has 3 cells"));
  EXPECT_THAT(error("file,x\n\"a,1\nb,2\n"), HasSubstr("line 2: a quote opens"));
  EXPECT_THAT(error("file,x\na,inf\n"), HasSubstr("not a number"));
  EXPECT_THAT(error("a,1\n"), HasSubstr("no header"));
  EXPECT_THAT(error("PK\3\4"), HasSubstr("workbook"));
}

class Corrections : public testing::Test {
 protected:
  std::vector<Correction> read(const std::string& text) {
    write_file(scratch_ / "fixes.csv", text);
    return read_corrections(scratch_ / "fixes.csv", [](const std::string& typed) {
      if (!typed.starts_with("s3.")) throw std::runtime_error("no input is called " + typed);
      return typed;
    });
  }

  Scratch scratch_;
};

TEST_F(Corrections, ARowForAPartOverridesOneForItsFile) {
  const auto rows = read(
      "File;Part;Mirrored;Depth (µm);Hemisphere;Remarks\n"
      "s3.tif;2;no;5400,5;;torn\ns3.tif;;YES;;L;\nnot an input;;;;;says nothing\n");
  const Correction second = correction_for(rows, "s3.tif", 2);
  EXPECT_EQ(second.mirrored, false);
  EXPECT_EQ(second.depth_um, 5400.5);
  EXPECT_EQ(second.hemisphere, "left");
  EXPECT_EQ(correction_for(rows, "s3.tif", 1).mirrored, true);
  EXPECT_EQ(correction_for(rows, "s3.png").mirrored, std::nullopt);
}

TEST_F(Corrections, RefuseWhatWouldBeLostOrMisread) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"file,nr\ns9.tif,1\n", "line 2: no input is called s9.tif"},
           {"file,nr\ns3.tif,1\ns3.tif,2\n", "line 3: nr of s3.tif contradicts"},
           {"file,nr\ns3.tif,1.5\n", "whole number"},
           {"file,exclude\ns3.tif,perhaps\n", "yes, no or empty"},
           {"file,nr,depth_mm\ns3.tif,1,5.4\n", "If that means depth_um"},
           {"file,nr,exlude\ns3.tif,1,yes\n", "If that means exclude"},
           {"file,nr,bregma_um\ns3.tif,1,-1200\n", "If that means bregma_mm"},
           {"file,tilt_ml_deg\ns3.tif,80\n", "between -45 and 45"},
           {"file,remarks\ns3.tif,torn\n", "It needs file, and any of"},
       }) {
    const std::string& table = text;
    EXPECT_THAT(error_of([&] { return read(table); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace jetmatch
