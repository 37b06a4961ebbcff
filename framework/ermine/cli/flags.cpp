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
      {"--numeric", "design.numeric", Shape::list,
       "Columns to read as numbers, though they look like codes or ids"},
      {"--missing", "design.missing", Shape::list,
       "Further codes for a missing cell, each CODE or COLUMN=CODE"},
      {"--not-missing", "design.not_missing", Shape::list, "Usual codes, such as NA, that are values here"},
      {"--incomplete", "design.incomplete", Shape::text,
       "drop or keep rows that lack a feature. Default: drop them if they are at most a tenth"},
      {"--impute", "design.impute", Shape::on, "Fill missing features with their means, and keep their rows"},
      {"--array", "design.array", Shape::list, "The features' arrays in a .npz file"},
      {"--encoding", "design.encoding", Shape::text, "Of a text file that is not UTF-8"},
      {"--separator", "design.separator", Shape::text, "comma, semicolon, tab, bar or space"},
      {"--decimal", "design.decimal", Shape::text, "point or comma"},
      {"--thousands", "design.thousands", Shape::text, "point or comma"},
      {"--header", "design.header", Shape::text, "true or false, or the number of its lines"},
      {"--dates", "design.dates", Shape::text, "dmy, mdy or ymd"},
      {"--case", "design.case", Shape::text, "keep or ignore the letter case of levels and labels"},
      {"--strip", "design.strip", Shape::text, "Characters to take off the ends of levels and labels"},
      {"--sheet", "design.sheet", Shape::text, "The sheet of a workbook, or the file in a zip archive"},
      {"--transpose", "design.transpose", Shape::on, "The file has a row for each feature, as gene tables do"},
      {"--keep-totals", "design.keep_totals", Shape::on, "Keep a row that holds the sums of the others"},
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
      {"--test-sheet", "design.test_sheet", Shape::text,
       "The test rows' sheet, or their file in a zip archive"},
      {"--holdout", "design.holdout", Shape::yaml, "Rows to set aside for testing: a share, or a count"},
      {"--rows", "design.rows", Shape::yaml, "Use only so many rows, drawn at random"},
      {"--weights", "design.weights", Shape::text, "A column of row weights"},
      {"--metric", "metric", Shape::yaml, "The test error"},
      {"--changes", "loo.coefficients", Shape::list,
       "Write each row's change of these coefficients, or of all"},
      {"--intervals", "infer", Shape::step, "Give intervals and p-values for the coefficients"},
      {"--group", "design.group", Shape::text,
       "A column of groups: each is deleted, held out and tuned on as a whole"},
      {"--delete", "delete.rows", Shape::list, "Delete these rows together, as 1-10,14"},
      {"--flip", "search.flip", Shape::text,
       "Search for few rows whose deletion changes this coefficient's sign"},
      {"--prune", "search.most", Shape::yaml,
       "Search for up to so many rows whose deletion most lowers the test error"},
  };
}

}  // namespace ermine
