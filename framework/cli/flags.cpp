#include <ermine/cli/commands.hpp>

namespace ermine {
namespace {
using Shape = SettingFlag::Shape;
}

std::vector<SettingFlag> file_flags() {
  return {
      {"--target", "design.target", Shape::text, "The label's column, or its array in a .npz file"},
      {"--labels", "design.labels", Shape::text, "A file of labels, in place of --target"},
      {"--positive", "design.positive", Shape::list, "The labels of the positive class, as a,b,c"},
      {"--id", "design.id", Shape::text, "A column that names the rows"},
      {"--features", "design.features", Shape::list, "The only columns to use"},
      {"--drop", "design.drop", Shape::list, "Columns to leave out"},
      {"--categorical", "design.categorical", Shape::list, "Columns to read as categories"},
      {"--impute", "design.impute", Shape::on, "Fill missing features with their means, and keep their rows"},
      {"--array", "design.array", Shape::list, "The features' arrays in a .npz file"},
      {"--encoding", "design.encoding", Shape::text, "Of a text file that is not UTF-8"},
      {"--separator", "design.separator", Shape::text, "comma, semicolon, tab, bar or space"},
      {"--decimal", "design.decimal", Shape::text, "point or comma"},
      {"--header", "design.header", Shape::text, "true or false"},
      {"--loss", "loss", Shape::yaml, "Default: logistic for two classes, and else square"},
      {"--penalty", "penalty", Shape::yaml,
       "Default: ridge. With none, audit also writes R's influence measures"},
      {"--lambda", "penalty.lambda", Shape::yaml, "Fix the penalty's strength"},
      {"--seed", "seed", Shape::yaml, "Of random choices"},
  };
}

std::vector<SettingFlag> suggest_flags() {
  return {
      {"--batch", "suggest.batch", Shape::yaml, "Rows to suggest (default: 10)"},
      {"--selector", "suggest.selector", Shape::yaml, "The rule; `ermine plugins` lists them"},
  };
}

std::vector<SettingFlag> audit_flags() {
  return {
      {"--test", "design.test", Shape::text, "A file of test rows"},
      {"--test-labels", "design.test_labels", Shape::text, "A file of their labels"},
      {"--test-array", "design.test_array", Shape::list, "The test features' array in a .npz file"},
      {"--holdout", "design.holdout", Shape::yaml, "Rows to set aside for testing: a share, or a count"},
      {"--rows", "design.rows", Shape::yaml, "Use only so many rows, drawn at random"},
      {"--weights", "design.weights", Shape::text, "A column of row weights"},
      {"--metric", "metric", Shape::yaml, "The test error"},
      {"--changes", "loo.coefficients", Shape::list,
       "Write each row's change of these coefficients, or of all"},
      {"--group", "design.group", Shape::text, "Delete each group of this column as a whole"},
      {"--delete", "delete.rows", Shape::list, "Delete these rows together, as 1-10,14"},
      {"--flip", "search.flip", Shape::text,
       "Search for few rows whose deletion changes this coefficient's sign"},
      {"--prune", "search.most", Shape::yaml,
       "Search for up to so many rows whose deletion most lowers the test error"},
  };
}

}  // namespace ermine
