#include <fstream>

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
void fuzz(const std::vector<std::string>& seeds, const std::function<void(const std::string& path)>& read) {
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("ermine_fuzz_{}", getpid());
  Random random(1, "fuzz");
  Index accepted = 0;
  const Index trials = full_size() ? 60000 : 3000;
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
