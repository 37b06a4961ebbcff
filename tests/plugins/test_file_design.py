import gzip
import io
import struct

import numpy as np
import pytest

from runner import on_file, real_data, ridge

RNG = np.random.default_rng(5)
X = RNG.integers(0, 200, (12, 4)) / 8
Y = np.array([0, 1, 1] * 4)
CLEAN = "a,b,c,d,y\n" + "".join(",".join(map(str, row)) + f",{['no', 'yes'][y]}\n" for row, y in zip(X, Y))


def estimates(ermine, name, target="y", **design):
    return ermine.run(on_file(name, target, "logistic", ridge(0.1), design, steps=["fit"])).estimates


@pytest.fixture
def clean(ermine):
    return estimates(ermine, ermine.write("clean.csv", CLEAN))


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN[:-1],
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "titles": "Results, as of May\nby site\n\n" + CLEAN,
    "padded title": "Results,,,,\n,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("no\n", "no\n\n,,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "letter case": CLEAN.replace(",y\n", ",Y\n").replace("yes", "YES", 3),
    "row names": "".join((f"r{k}," if k else "") + line for k, line in enumerate(CLEAN.splitlines(True))),
    "pandas index": "".join((f"{k - 1}," if k else ",") + line for k, line in enumerate(CLEAN.splitlines(True))),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_as_people_save_it(ermine, clean, name):
    assert list(estimates(ermine, ermine.write("data.csv", VARIANTS[name]))) == list(clean)


@pytest.mark.parametrize("encoding", ["UTF-16", "windows-1252"])
def test_other_encodings_are_named(ermine, clean, encoding):
    ermine.write("data.csv", CLEAN.replace("a,", "\xe9,").encode(encoding))
    assert "encoding" in ermine.refuses(on_file())
    assert list(estimates(ermine, "data.csv", encoding=encoding)) == list(clean)


@pytest.mark.parametrize("array", [X, X.astype(">f4"), X.astype("f2"), (8 * X).astype("u1"), (8 * X).astype("i8"),
                                   X.astype(np.longdouble), np.asfortranarray(X.reshape(12, 2, 2))])
def test_npy_of_any_type_and_order(ermine, clean, array):
    ermine.write("y.npy", npy(Y.astype(bool)))
    found = estimates(ermine, ermine.write("x.npy", npy(array)), None, labels="y.npy")
    assert found[1:] * float(array.max() / X.max()) == pytest.approx(clean[1:], rel=1e-12)


def test_npz_idx_and_libsvm(ermine, clean):
    np.savez_compressed(ermine.folder / "all.npz", x=X, y=Y, x_more=X[:5], y_more=Y[:5], name="text")
    assert list(estimates(ermine, "all.npz")) == list(clean)
    ermine.write("images.gz", gzip.compress(struct.pack(">4B3I", 0, 0, 14, 3, 12, 2, 2) + X.astype(">f8").tobytes()))
    ermine.write("digits", struct.pack(">4BI", 0, 0, 8, 1, 12) + bytes([1, 2, 4, 3, 2, 4] * 2))
    assert list(estimates(ermine, "images.gz", None, labels="digits", positive=[2, 4])) == list(clean)
    lines = [f"{2 * y - 1:+d} " + " ".join(f"{j + 1}:{x}" for j, x in enumerate(row) if x) for row, y in zip(X, Y)]
    ermine.write("data.svm", "# comment\n" + " \r\n".join(lines))
    assert list(estimates(ermine, "data.svm", None)) == list(clean)


def test_a_large_table_is_read_exactly(ermine):
    x = RNG.standard_normal(120000) * 10.0 ** RNG.integers(-30, 30, 120000)
    ermine.write_table(note=['two\nlines, "quoted"'] * len(x), x=np.sin(x), y=x)
    assert np.array_equal(ermine.run(on_file(design={"drop": "note"}, steps=["fit"])).samples("label"), x)


GOOD_GZIP = gzip.compress(CLEAN.encode() * 1)


@pytest.mark.parametrize("content, expected", [
    ("x,y\n1,1\n2,2\n12 kg,3\n4,4\n", ["data.csv:4", "column 1 ('x')", "'12 kg'"]),
    ('x,y\n1,1\n"4,5",2\n3,3\n', ["data.csv:3", "column 1 ('x')", "'4,5'"]),
    ('x,y\n"1,5",1\n"4,5",2\n"4,5",3\n', ["data.csv:2", "decimal"]),
    ("x;y\n1,500;1\n2,250;2\n3;3\n", ["data.csv:2", "thousands"]),
    ("x,y\n1,1\n2,2\nx,y\n4,4\n", ["data.csv:4", "column 1 ('x')"]),
    ("x,y\n1,1\ninf,2\n3,3\n", ["data.csv:3", "'inf'"]),
    ("x,y\n1,1\n2,two\n3,3\n", ["data.csv:3", "column 2 ('y')"]),
    ("x,y\n1,1\n4,5,2\n3,3\n", ["data.csv:3", "3 cells"]),
    ("x,z,y\n1,1,1\n4,5\n3,3,3\n", ["data.csv:3", "2 cells"]),
    ('x,y\n1,1\n2,2\n"3,3\n4,4\n', ["data.csv:4", "never closed"]),
    ("x,x,y\n1,1,1\n", ["two columns are named 'x'"]),
    ("x,yy\n1,1\n", ["no column 'y'", "x, yy"]),
    ("x,y\n", ["no rows"]),
    ("", ["empty"]),
    (GOOD_GZIP[:-9], ["cut short or damaged"]),
    (GOOD_GZIP[:-8] + b"\0\0\0\0" + GOOD_GZIP[-4:], ["cut short or damaged"]),
    (npy(X)[:-8], ["cut short"]),
    (npy(X).replace(b"(12, 4), }" + b" " * 18, b"(9999999999999, 999999), }  "), ["GB of memory"]),
    (npy(X.astype(complex)), ["real numbers"]),
    ("1 1:2 999999999999:1\n", ["GB of memory"]),
    ("1 1:2\n0 1:2 1:3\n", ["data.csv:2", "twice"]),
], ids=lambda value: repr(value)[:24])
def test_a_bad_file_says_where(ermine, content, expected):
    ermine.write("data.csv", content)
    message = ermine.refuses(on_file())
    assert all(part in message for part in expected), message


def test_rows_with_missing_cells_are_marked_or_imputed(ermine):
    ermine.write("data.csv", "x,unused,y\n1,,1\n,1,2\n3,1,NA\n4,1,3\n7,1,8\n")
    result = ermine.run(on_file(design={"drop": "unused", "incomplete": "drop"}))
    assert result.samples["status"] == ["ok", "missing x", "missing label", "ok", "ok"]
    assert "1 of 4 rows have missing cells, in 'x' (1); the first is at" in result.notes
    assert "data.csv:3" in result.notes
    filled = ermine.run(on_file(design={"drop": "unused", "impute": True}))
    assert filled.estimates == pytest.approx(np.polyfit([1, 4, 4, 7], [1, 2, 3, 8], 1)[::-1])


def test_categories_are_learnt_on_training_rows(ermine):
    ermine.write_table(g=list("ababab"), y=[1, 3, 1, 5, 1, 4])
    ermine.write_table("test.csv", y=[1, 4, 2.5], g=list("abc"))
    result = ermine.run(on_file(design={"test": "test.csv"}))
    assert result.table("coefficients")["name"] == ["(intercept)", "g=b"]
    assert "'g=c'" in result.notes and result.summary["fit"]["test_error"] == pytest.approx(0, abs=1e-20)


def test_the_holdout_is_seeded_and_stratified(ermine):
    spec = on_file(real_data("spam.csv.gz"), "type", "logistic", ridge(1), {"holdout": 0.25, "rows": 1000},
                   steps=["fit"])
    first, again, other = ermine.run(spec), ermine.run(spec, "loss=squared_hinge"), ermine.run(spec, "seed=1")
    status, label = np.array(first.samples["status"]), first.samples("label")
    assert [np.sum(status == word) for word in ("ok", "held out", "not chosen")] == [750, 250, 3601]
    assert abs(np.sum(label[status == "held out"] > 0) - 250 * np.mean(label > 0)) <= 1.5
    assert first.samples["status"] == again.samples["status"] != other.samples["status"]
    assert first.summary["data"]["positive"] == "spam"


def test_a_very_wide_libsvm_file_is_read(ermine):
    """Read by rebuilding a row for each column, it would take minutes."""
    ermine.write("wide.svm", "1 1:0.5 3:2\n-1 2:1 300000:1\n1 2:3\n-1 1:1\n")
    result = ermine.run(on_file("wide.svm", None, "logistic", "ridge", steps=["fit"]))
    assert result.summary["data"]["d"] == 300000
    assert np.flatnonzero(result.estimates).tolist()[-4:] == [1, 2, 3, 300000]
