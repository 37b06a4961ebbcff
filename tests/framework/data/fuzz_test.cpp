#include <fstream>

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "support/fixtures.hpp"
#include <ermine/base/random.hpp>
#include <ermine/pipeline/study.hpp>

namespace ermine::testing {
namespace {

using namespace std::string_literals;

std::string mutated(std::string text, Random& random) {
  static const std::vector<std::string> pieces{
      "\"",    ",",           ";",   "\t",           "\n",   "\r",  " ", ":",   "#",    "-",
      "1e308", "99999999999", "NA",  "\xEF\xBB\xBF", "\xFF", "\0"s, "(", ")",   "[",    "]",
      "{",     "}",           "&a ", "*a",           "'",    "0",   "y", "1,5", "null", "\n\n"};
  for (Index count = 1 + random.below(4); count > 0; --count) {
    const Index at = random.below(std::ssize(text) + 1);
    const Index length = random.below(8);
    switch (random.below(5)) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.insert(at, text.substr(random.below(std::ssize(text) + 1), 3 * length));
        break;
      case 2:
        text.replace(at, 1, 1, static_cast<char>(random.below(256)));
        break;
      case 3:
        text.replace(at, length / 4, pieces[random.below(std::ssize(pieces))]);
        break;
      default:
        if (length == 0) text.resize(at);
    }
  }
  return text;
}

/// Any input must be read or refused with an InputError; the sanitizers of `./dev verify` watch the rest.
void fuzz(const std::vector<std::string>& seeds, const std::function<void(const std::string& path)>& read,
          Index full_trials = 60000) {
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("ermine_fuzz_{}", getpid());
  Random random(1, "fuzz");
  Index accepted = 0;
  const Index trials = full_size() ? full_trials : 3000;
  for (Index trial = 0; trial < trials; ++trial) {
    const std::string text = mutated(seeds[random.below(std::ssize(seeds))], random);
    std::ofstream(path, std::ios::binary) << text;
    try {
      read(path);
      ++accepted;
    } catch (const InputError&) {
      continue;
    } catch (const std::exception& error) {
      FAIL_CHECK(error.what(), " on: ", text);
    }
  }
  std::filesystem::remove(path);
  CHECK(accepted > trials / 50);
}

/// Packs the parts of a workbook, which stand in the file one after another with a bar between them.
void pack_as_workbook(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path, std::ios::binary), text, '\1');
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_open_filename(zip, path.c_str());
  for (const char* name :
       {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml", "xl/styles.xml", "xl/s.xml"}) {
    const std::string part = text.substr(0, text.find('|'));
    text.erase(0, part.size() + 1);
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(part));
    archive_write_header(zip, entry);
    archive_write_data(zip, part.data(), part.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
}

/// Each of these trials reads its file twice.
constexpr Index slow_trials = 10000;

void draw_with_itself_as_test(const std::string& path, const std::string& options) {
  const Dataset data =
      make<Design>(fmt::format("{{name: file, path: '{0}', test: '{0}', target: y, {1}}}", path, options))
          ->draw({});
  CHECK(as_matrix(data.train.x).allFinite());
  CHECK(as_matrix(data.test.x).allFinite());
}

}  // namespace

TEST_CASE("damaged data files are read or refused") {
  const std::string header = "{'descr': '<i2', 'fortran_order': True, 'shape': (3, 2, 1), }\n";
  fuzz({"Title\n\nid,a,g,y\nr1,1.5,\"u,v\",0\nr2,-2,w,1\nr3,NA,w,1\nr4,4e1,w,0\n",
        "a;b;y\r\n1,5;2;3\r\n2,25;1;4\r\n7;8;9\r\n", "a  b y\nr 1 2 3\ns 4 5 6\nt 1 1 1\n",
        "+1 1:0.5 3:2 # c\n-1 qid:1 2:1\n1 0:3\n",
        "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + "abcdefghijkl",
        "\0\0\x08\x02\0\0\0\x03\0\0\0\x02uvwxyz"s},
       [](const std::string& path) {
         for (const char* target : {"y", "x2"}) {
           try {
             const Dataset data =
                 make<Design>(fmt::format("{{name: file, path: '{}', target: {}}}", path, target))->draw({});
             CHECK(as_matrix(data.train.x).allFinite());
             return;
           } catch (const InputError&) {
             if (target[0] == 'x') throw;
           }
         }
       });
}

TEST_CASE("damaged dates, amounts and headers are read or refused") {
  fuzz(
      {"d,t,y\n2023-06-22T10:00:00+02:00,2:30 PM,1\n\"Jun 3rd, "
       "2021\",14:05:01.5,2\n22JUN2023:01:02:03,0:01,4\n",
       "d;m;y\n13.01.24;1.234,5 \u20AC;1\n02.03.24;(7,25);2\n04.05.24;\u22123 000;5\n",
       "# y p c\n1 45% '007'\n2 .a '0 1'\n3 7.5% 'AA'\n4 1% 'Aa'\n",
       "id,a,g,y\n,cm,kind,s\n1,1,EU,1\n2,2,NA,2\n3,-999,EU,3\n4,,AS,4\n5,5,NA,5\n6,6,AS,6\nTotal,-985,,21\n"},
      [](const std::string& path) { draw_with_itself_as_test(path, ""); }, slow_trials);
  fuzz(
      {"gene,s1,s2,s3\ng,1,2,4\ng,u,v,u\ny,1,NA,3\n"},
      [](const std::string& path) { draw_with_itself_as_test(path, "transpose: true"); }, slow_trials);
}

TEST_CASE("damaged workbooks are read or refused") {
  fuzz(
      {R"(<w><workbookPr date1904="1"/><sheets><sheet name="S" r:id="a"/></sheets></w>|)"
       R"(<r><R Id="a" Target="s.xml"/></r>|<s><si><t>y</t></si><si><r><t>d</t></r></si></s>|)"
       R"(<s><numFmts><numFmt numFmtId="164" formatCode="[$-409]d\-mmm"/></numFmts>)"
       R"(<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></s>|)"
       R"(<w><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c t="s"><v>1</v></c></row>)"
       R"(<row><c><v>1.5</v></c><c r="B2" s="1"><v>43831.5</v></c></row><row><c t="b"/><c s="1"><v>9</v></c></row>)"
       R"(<row r="7"><c><v>3</v></c></row><row><c><v>4</v></c><c s="1"><v>44000</v></c></row></sheetData>)"
       R"(<mergeCells><mergeCell ref="B3:B7"/></mergeCells></w>)"},
      [](const std::string& path) {
        pack_as_workbook(path);
        draw_with_itself_as_test(path, "");
      },
      slow_trials);
}

TEST_CASE("damaged specs are read or refused") {
  fuzz({"seed: 1\ndesign: &d {name: elliptical, d: 4, alpha: 2, scale: {name: discrete, values: [1, "
        "2]}}\nloss: logistic\n"
        "penalty:\n  name: ridge\nsteps:\n  - loo\n  - theory: {z: [1+2i], orders: [3]}\n",
        "design: {name: gaussian, n: 9, d: 3}\nloss: huber\nreplicates: 2\nsweep:\n  loss.delta: {from: 1, to: "
        "2, count: 3}\n"
        "  paired: {seed: [1, 2]}\nfigures: [{x: seed, y: a}]\n"},
       [](const std::string& path) {
         const Study study(Spec(read_yaml_file(path), step_names()), registry(), "fuzz");
         CHECK(parse_yaml(to_yaml(study.resolved()), {}).is_map());
       });
}

}  // namespace ermine::testing
