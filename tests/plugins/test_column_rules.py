"""What becomes of each column of a table, and of its missing cells."""
import datetime

import numpy as np
import pytest

from runner import on_file

N = 40
RNG = np.random.default_rng(3)
A, B = RNG.standard_normal((2, N)).round(2)
Y = 1 + 2 * A - B + 0.1 * RNG.standard_normal(N)
WHOLE = RNG.permutation(9000)[:N] + 500


def cycle(*cells):
    return [cells[i % len(cells)] for i in range(N)]


def with_cells(column, **cells):
    """The column with the cell at3 in row 3, and so on."""
    return [cells.get(f"at{i}", cell) for i, cell in enumerate(column)]


def fit(ermine, **design):
    return ermine.run(on_file(design=design, steps=["fit"]))


def line_of(result, name):
    table = result.table("columns")
    return {key: cells[table["name"].index(name)] for key, cells in table.items()}


def least_squares(*columns, rows=slice(None)):
    return np.linalg.lstsq(np.column_stack([np.ones(N), *columns])[rows], Y[rows], rcond=None)[0]


@pytest.mark.parametrize("name, cells, role, kind", [
    ("has_id", cycle(0, 1), "feature", "number"),
    ("index", B, "feature", "number"),
    ("index", range(N), "id", "number"),
    ("year", range(1980, 1980 + N), "feature", "number"),
    ("patientId", cycle(11, 12, 13, 14), "unused", "number"),
    ("", [f"{k // 20}.{k % 20 + 1}" for k in range(N)], "id", "text"),
    ("Subject", cycle(1, 2, 3, 4), "unused", "number"),
    ("flat", cycle("1f", "2f", "03f"), "feature", "category"),
    ("Case Number", WHOLE, "id", "number"),
    ("zip", cycle("02110", "00501", "10001"), "feature", "category"),
    ("zone", cycle("13T", "21R", "10N"), "feature", "category"),
    ("children", cycle(0, 1, 2, "3+"), "feature", "category"),
    ("ticket", [f"QZ {k}" if k % 4 == 0 else k for k in WHOLE], "id", "text"),
    ("remark", [f"I liked it, {k % 30} times" for k in range(N)], "unused", "text"),
    ("season", cycle("2010-11", "2011-12", "2012-13"), "feature", "category"),
    ("start", [f"{k % 24}:{k:02}" for k in range(N)], "feature", "time"),
    ("spare", cycle("", "NA"), "unused", "empty"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_column_is_known_by_its_content_in_any_order_of_rows(ermine, name, cells, role, kind):
    for order in (np.arange(N), RNG.permutation(N)):
        ermine.write("data.csv", f"{name},a,y\n" + "".join(f'"{list(cells)[i]}",{A[i]},{Y[i]}\n' for i in order))
        line = line_of(fit(ermine), name)
        assert (line["role"], line["kind"]) == (role, kind) and line["reason"]


def test_short_numbers_are_rounded_correctly(ermine):
    rng = np.random.default_rng(0)
    cells = [f"{value:.{places}f}" for value, places in
             zip(rng.standard_normal(20000) * 10.0 ** rng.integers(-3, 16, 20000), rng.integers(0, 16, 20000))]
    ermine.write_table(x=rng.standard_normal(len(cells)), y=cells)
    assert list(fit(ermine).samples("label")) == list(map(float, cells))


def test_decisions_are_shown_and_can_be_overruled(ermine):
    ermine.write_table(row_id=WHOLE, month=cycle("01", "02", "05"), a=A, y=with_cells(Y, at0=""))
    result = fit(ermine)
    assert result.text.startswith("Used 39 of 40 rows and 3 of 4 columns")
    assert "3 levels: codes such as" in (result.folder / "report.html").read_text()
    assert fit(ermine, numeric=["row_id", "month"]).estimates == pytest.approx(
        least_squares(WHOLE, cycle(1, 2, 5), A, rows=slice(1, None)))


@pytest.mark.parametrize("code", ["", ".", "NA", "#DIV/0!", ".a"])
def test_a_tenth_of_the_rows_may_be_left_out(ermine, code):
    ermine.write_table(a=with_cells(A, at0=code, at1=code), g=with_cells(cycle(4, 6), at2=code, at3=code), y=Y)
    result = fit(ermine, categorical="g")
    assert result.samples["status"][:5] == ["missing a", "missing a", "missing g", "missing g", "ok"]
    assert result.estimates == pytest.approx(least_squares(A, cycle(0, 1), rows=slice(4, None)))


def test_more_gaps_than_that_keep_every_row(ermine):
    gap = np.arange(N) < 5
    ermine.write_table(a=np.where(gap, "", A), deck=cycle("A", "", "", "B", ""), y=Y)
    result = fit(ermine, test="data.csv")
    assert result.table("coefficients")["name"][1:] == ["a", "a=(missing)", "deck=B", "deck=(missing)"]
    assert result.estimates == pytest.approx(least_squares(
        np.where(gap, np.median(A[~gap]), A), gap, cycle(0, 0, 0, 1, 0), cycle(0, 1, 1, 0, 1)))
    assert result.summary["data"]["test_rows"] == N and line_of(result, "deck")["missing"] == "24"
    assert fit(ermine, incomplete="drop").summary["data"]["n"] == 14


def test_a_point_is_a_missing_class(ermine):
    ermine.write_table(a=A, y=with_cells(cycle("no", "yes"), at0="."))
    assert ermine.command("audit", "data.csv", "--target", "y").samples["status"][0] == "missing label"


def test_na_is_a_level_only_among_regions(ermine):
    ermine.write_table(region=cycle("EU", "NA", "AS"), sure=with_cells(cycle("YES", "NO"), at1="NA"), y=Y)
    result = fit(ermine)
    assert [line_of(result, name)["missing"] for name in ("region", "sure")] == ["0", "1"]
    assert "--missing NA" in result.notes
    other = fit(ermine, missing="region=NA", not_missing="sure=NA")
    assert [line_of(other, name)["missing"] for name in ("region", "sure")] == ["13", "0"]


def test_a_far_code_is_named_and_can_be_declared(ermine):
    ermine.write_table(a=with_cells(A, at0=-999, at1="-999.0"), b=B, y=Y)
    assert "column 'a' has -999 in 2 rows" in fit(ermine).notes and "--missing -999" in fit(ermine).notes
    result = ermine.command("audit", "data.csv", "--target", "y", "--penalty", "none", "--missing", "-999")
    assert result.estimates == pytest.approx(least_squares(A, B, rows=slice(2, None))) and "-999" not in result.notes


def test_ordinary_columns_have_no_codes(ermine):
    rng = np.random.default_rng(0)
    draws = [rng.poisson(0.2, 300), rng.poisson(3, 300), rng.lognormal(0, 2, 300).round(), rng.integers(1, 10, 300),
             rng.integers(0, 100, 300), rng.standard_t(2, 300).round(1),
             rng.integers(0, 2, 300) * rng.normal(90, 2, 300)]
    ermine.write_matrix(np.column_stack(draws), y=rng.standard_normal(300))
    assert "--missing" not in fit(ermine).notes


@pytest.mark.parametrize("cells, design, levels", [
    (["AA", "Aa", "aa"], {}, 3), (["Male", "male", "MALE", "F", "f"], {}, 2),
    (["New York", "New\u00a0York", "Rome"], {}, 2),
    (["AA", "Aa", "bb"], {"case": "ignore"}, 2), (["Male", "male"], {"case": "keep"}, 2)])
def test_letter_case(ermine, cells, design, levels):
    ermine.write_table(g=cycle(*cells), y=Y)
    assert len(fit(ermine, **design).estimates) == levels


@pytest.mark.parametrize("spell, scale", [
    (lambda k: f"{k:,}", 1), (lambda k: f"${k:,}.00", 1), (lambda k: f"{k} €", 1), (lambda k: f"\u2212{k}", -1),
    (lambda k: f"({k:,})", -1), (lambda k: f"{k}%", 0.01), (lambda k: f"{k} kg", 1),
    (lambda k: f"{k:,}".replace(",", "\u202f"), 1), (lambda k: f"{k:,}".replace(",", "'"), 1)])
def test_numbers_as_people_write_them(ermine, spell, scale):
    ermine.write_table(x=map(spell, WHOLE), y=Y)
    assert fit(ermine).estimates == pytest.approx(least_squares(scale * WHOLE))


@pytest.mark.parametrize("separator", ";,\t")
def test_a_point_that_may_mark_thousands(ermine, separator):
    incomes = with_cells(WHOLE, at5=672)
    lines = [f"{k:,}".replace(",", ".") + f"{separator}{k // 100}\n" for k in incomes]
    ermine.write("data.csv", f"income{separator}y\n" + "".join(lines))
    assert "--thousands point" in ermine.refuses(on_file())
    assert fit(ermine, thousands="point").estimates[1] == pytest.approx(0.01, rel=0.01)


DAYS = [datetime.datetime(2021, 1, 1) + datetime.timedelta(days=int(k) // 9) for k in WHOLE]
SINCE_1970 = [(day - datetime.datetime(1970, 1, 1)).days for day in DAYS]


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%-m/%-d/%y", "%d-%b-%Y", "%d%^b%Y",
                                    "%A, %B %-d, %Y", "%Y-%m-%dT02:00:00+02:00", "%m/%d/%Y 12:00 AM", "%c",
                                    "%d%^b%Y:00:00:00"])
def test_dates_are_times(ermine, layout):
    ermine.write_table(day=[day.strftime(layout) for day in DAYS], y=Y)
    assert fit(ermine).estimates == pytest.approx(least_squares(SINCE_1970))


def test_an_ambiguous_day_and_month(ermine):
    ermine.write_table(day=cycle("01/02/2024", "03/02/2024", "04/02/2024"), y=Y)
    assert "--dates dmy" in ermine.refuses(on_file())
    assert fit(ermine, dates="dmy").estimates[1] == pytest.approx(least_squares(cycle(1, 3, 4))[1])
    assert fit(ermine, dates="mdy").estimates[1] == pytest.approx(least_squares(cycle(0, 60, 91))[1])


@pytest.mark.parametrize("column, odd", [
    (WHOLE, "12 kg"), (A, "<0.1"), (A, "unknown"), (A, "45%"), ([f"${k}" for k in WHOLE], "€5"),
    ([f"{day:%Y-%m-%d}" for day in DAYS], "2023-02-30")])
def test_one_odd_cell_is_an_error(ermine, column, odd):
    ermine.write_table(x=with_cells(column, at0=odd), y=Y)
    message = ermine.refuses(on_file())
    assert "data.csv:2, column 1 ('x')" in message and odd in message


ROWS = list(zip(A, B, Y))


@pytest.mark.parametrize("text, target", [
    ("".join(f"{a},{b},'{y}'\n" for a, b, y in ROWS), "x3"),
    ("".join(f"{a},{b},{y},same\n" for a, b, y in ROWS), "x3"),
    ("a,b,y\ncm,kg,s\n" + "".join(f"{a},{b},{y}\n" for a, b, y in ROWS), "y"),
    ("a  b  y  name\n" + "".join(f'{a}  {b}  {y}\t"car {y}"\n' for a, b, y in ROWS), "y"),
    ("a,b,y,name\n" + "".join(f"{a},{b},{y},'car, {y}'\n" for a, b, y in ROWS), "y"),
    ('"","a","b","y","note"\n' + "".join(f'"r{y}",{a},{b},{y},"see 1:2"\n' for a, b, y in ROWS), "y"),
    ("Trial,notes,here\nmore,of,them\na,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in ROWS), "y"),
    (",a,b,y,\n" + "".join(f"r{y},{a},{b},{y},\n" for a, b, y in ROWS), "y"),
    ("# y a b\n" + "".join(f"{y} {a} {b}\n" for a, b, y in ROWS), "y"),
    ("# y,a,b\n" + "".join(f"{y},{a},{b}\n" for a, b, y in ROWS), "y"),
], ids=range(10))
def test_headers_and_quotes(ermine, text, target):
    ermine.write("data.csv", text)
    assert ermine.run(on_file(target=target, steps=["fit"])).estimates == pytest.approx(least_squares(A, B))


def test_a_surveys_second_header_line(ermine):
    answers = "".join(f"{700 + i},{'Yes' if A[i] > 0 else 'No'},{'Yes' if B[i] > 0 else 'No'}\n" for i in range(N))
    ermine.write("data.csv", "RespondentID,Swim?,Cook?\n,Response,Response\n" + answers)
    result = ermine.command("audit", "data.csv", "--target", "Cook?")
    assert result.text.startswith("Used 40 of 40 rows")
    assert list(ermine.run(result.folder / "spec.yaml").estimates) == list(result.estimates)


def test_test_rows_get_the_training_coding(ermine):
    ermine.write_table(site=cycle("1.0", "2.0", "3.0"), day=[f"{day:%d/%m/%Y}" for day in DAYS], y=Y)
    ermine.write_table("test.csv", y=Y, day=[f"{day:%Y-%m-%d}" for day in DAYS], site=cycle(1, 2, 3))
    errors = [fit(ermine, categorical="site", test=name).summary["fit"]["test_error"]
              for name in ("data.csv", "test.csv")]
    assert errors[1] == pytest.approx(errors[0], rel=1e-12)


@pytest.mark.parametrize("change, expected", [
    ({"y": cycle("low.", "high.")}, "--strip '.'"), ({"g": cycle("u.", "v", "w")}, "--strip '.'"),
    ({"g": cycle(1, 2, 3)}, "nor is any other cell"), ({"a": cycle("")}, "'a' is empty"),
    ({"a": cycle("5%")}, "has a unit"), ({"a": cycle("many")}, "not a finite number")])
def test_a_mismatch_in_test_rows_is_an_error(ermine, change, expected):
    table = {"a": A, "g": cycle("u", "v", "w"), "y": cycle("low", "high")}
    ermine.write_table(**table)
    ermine.write_table("test.csv", **{**table, **change})
    spec = on_file(loss="logistic", penalty="ridge", design={"test": "test.csv"}, steps=["fit"])
    assert expected in ermine.refuses(spec)
    if "strip" in expected:
        assert ermine.run(spec, "design.strip=.").summary["fit"]["test_error"] == \
            ermine.run(spec, "design.test=data.csv").summary["fit"]["test_error"]


def test_totals_need_more_than_one_sum(ermine):
    counts = [*cycle(0, 1, 0, 2)[:-1], 28]
    ermine.write_table(site=cycle("a", "b"), y=counts)
    assert fit(ermine).summary["data"]["n"] == N
    ermine.write_table(site=[*cycle("a", "b")[:-1], "Total"], y=counts)
    assert fit(ermine).samples["status"][-1] == "totals row"
    assert fit(ermine, keep_totals=True).summary["data"]["n"] == N


@pytest.mark.parametrize("place", [0, 17, N])
def test_totals_are_found_anywhere_and_in_test_files(ermine, place):
    ermine.write_table(a=np.insert(A, place, A.sum()), y=np.insert(Y, place, Y.sum()))
    result = fit(ermine, test="data.csv")
    assert result.estimates == pytest.approx(least_squares(A)) and result.summary["data"]["test_rows"] == N


def test_row_names_stay_beside_a_list_of_features(ermine):
    ermine.write("data.csv", ",a,b,y\n" + "".join(f"n{i},{i % 7},{i % 3},{i % 5}.5\n" for i in range(20)))
    result = ermine.command("audit", "data.csv", "--target", "y", "--features", "a", "figures=none")
    assert result.samples["id"][:2] == ["n0", "n1"] and "looks like an id" not in result.notes
