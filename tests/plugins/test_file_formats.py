"""One table gives one result, in whatever format it comes."""
import bz2
import gzip
import io
import lzma
import os
import resource
import subprocess
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from runner import BUILD, on_file, ridge

N = 30
RNG = np.random.default_rng(7)
FRAME = pd.DataFrame({
    "id": [f"p{i:03}" for i in range(N)], "a": RNG.standard_normal(N).round(3),
    "gappy": np.where(np.arange(N) % 4, RNG.integers(0, 50, N), np.nan),
    "site": pd.Categorical(RNG.choice(["north", "süd", "west"], N)),
    "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 900, N), unit="D"),
    "y": RNG.standard_normal(N).round(3)})
CSV = FRAME.to_csv(index=False).encode()
X, Y = RNG.standard_normal((N, 4)).round(3), RNG.standard_normal(N).round(3)


def fit(ermine, path, target="y", **design):
    return ermine.run(on_file(path, target, penalty=ridge(0.1), design=design, steps=["fit"]))


def outcome(result):
    return result.table("coefficients"), result.samples["id"], result.summary["fit"].get("test_error")


@pytest.fixture
def expected(ermine):
    return outcome(fit(ermine, ermine.write("plain.csv", CSV), test="plain.csv"))


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(**files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    return written(write)


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


PACKERS = {"gzip": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
WRITERS = {
    **{name: lambda pack=pack: pack(CSV[:500]) + pack(CSV[500:]) for name, pack in PACKERS.items()},
    "zip": lambda: zipped(**{"folder/data.csv": CSV, "__MACOSX/._data.csv": "junk"}),
    "xlsx": lambda: written(lambda buffer: FRAME.to_excel(buffer, index=False, engine="openpyxl")),
    "xlsx with a margin": lambda: written(
        lambda buffer: FRAME.to_excel(buffer, index=False, engine="openpyxl", startrow=3, startcol=2)),
    "old stata": lambda: written(lambda buffer: FRAME.to_stata(buffer, write_index=False, convert_dates={"day": "td"})),
    "stata": lambda: written(lambda buffer: FRAME.to_stata(buffer, write_index=False, version=118)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_as_training_and_as_test_rows(ermine, expected, name):
    ermine.write("other", WRITERS[name]())
    assert outcome(fit(ermine, "other", test="plain.csv")) == expected
    assert outcome(fit(ermine, "plain.csv", test="other")) == expected


@pytest.mark.parametrize("name", ["zip", "xlsx", "stata"])
def test_a_cut_file_is_an_error(ermine, name):
    content = WRITERS[name]()
    ermine.write("data.csv", content[:len(content) * 3 // 4])
    assert "save it again" in ermine.refuses(on_file())


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("kept", [1, 2, 12, -1])
def test_a_file_cut_inside_its_second_member(ermine, name, kept):
    middle = CSV.index(b"p015")
    ermine.write("data.csv", PACKERS[name](CSV[:middle]) + PACKERS[name](CSV[middle:])[:kept])
    assert "cut short" in ermine.refuses(on_file())


@pytest.mark.parametrize("name", [*PACKERS, "zip"])
def test_a_file_that_unpacks_past_the_memory_is_refused(ermine, name):
    """A stream of 8 GB is refused by the rate of its first megabytes, and a zip archive by the size that it states."""
    if name == "zip":
        ermine.write("data.csv", zipped(big=CSV).replace(len(CSV).to_bytes(4, "little"), b"\0\0\0\xf0"))
    else:
        ermine.write("data.csv", PACKERS[name](b"a,y\n") + PACKERS[name](b"1.5,2.25\n" * 100000) * 9000)
    limit = 4 << 30
    if "sanitize" in BUILD.name:
        pytest.skip("a sanitizer cannot start under a limit on the address space")
    process = ermine("audit", "data.csv", "--target", "y", "--threads", 1, code=2,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    assert "GB of memory" in process.stderr


def test_standard_input_and_pipes(ermine, expected):
    ermine("audit", "-", "--target", "y", "--lambda", 0.1, "--out", "piped", input=CSV.decode())
    assert (ermine.folder / "piped/coefficients.csv").read_text().splitlines()[2].split(",")[:2] == \
        ["a", expected[0]["estimate"][1]]
    os.mkfifo(ermine.folder / "pipe")
    writer = threading.Thread(target=ermine.write, args=("pipe", WRITERS["xlsx"]()), daemon=True)
    writer.start()
    assert outcome(fit(ermine, "pipe", test="pipe")) == expected


def test_a_choice_of_sheet_or_file(ermine, expected):
    with pd.ExcelWriter(ermine.folder / "book.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"About": ["made in May"]}).to_excel(book, "Notes", index=False)
        FRAME.to_excel(book, "Train", index=False)
    assert "'Train'" in fit(ermine, "book.xlsx").notes
    with pd.ExcelWriter(ermine.folder / "book.xlsx", engine="openpyxl") as book:
        for name, rows in (("Few", FRAME[:9]), ("Train", FRAME), ("Test", FRAME)):
            rows.to_excel(book, name, index=False)
    ermine.write("all.zip", zipped(Few=CSV[:200], Train=CSV, Test=CSV))
    for name in ("book.xlsx", "all.zip"):
        assert "--sheet: Few, Train, Test" in ermine.refuses(on_file(name))
        assert outcome(fit(ermine, name, sheet="Train", test=name, test_sheet="Test")) == expected


def test_a_workbooks_formats_and_merged_cells(ermine):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["zip", "arm", "y"], [501, "drug", 1], [2110, None, 2], [501, "none", 4], [2110, None, 5]]:
        sheet.append(row)
        sheet.cell(sheet.max_row, 1).number_format = "00000"
    sheet.merge_cells("B2:B3"), sheet.merge_cells("B4:B5")
    book.save(ermine.folder / "book.xlsx")
    assert fit(ermine, "book.xlsx").table("coefficients")["name"][1:] == ["zip=02110", "arm=none"]
    sheet["C3"] = "12 kg"
    book.save(ermine.folder / "book.xlsx")
    assert "book.xlsx (Sheet):3, column 3" in ermine.refuses(on_file("book.xlsx"))
    sheet["C3"] = "=C2+1"
    book.save(ermine.folder / "book.xlsx")
    assert "cell C3: the formula has no stored value" in ermine.refuses(on_file("book.xlsx"))


def test_features_in_rows(ermine, expected):
    ermine.write("genes.tsv", FRAME.assign(day=FRAME.day.astype(str)).set_index("id").T.to_csv(sep="\t"))
    assert outcome(fit(ermine, "genes.tsv", test="genes.tsv", transpose=True)) == expected
    ermine.write("labels.csv", FRAME[["id", "y"]][::-1].to_csv(index=False))
    spec = on_file("genes.tsv", design={"transpose": True, "labels": "labels.csv"})
    assert "order of the rows" in ermine.refuses(spec)


@pytest.mark.parametrize("start, name", [
    (b"\xd0\xcf\x11\xe0", ".xls"), (b"RDX3\nX\n", "R data"), (b"\x89HDF\r\n", "HDF5"), (b'[{"y": 1}]', "JSON"),
    (zipped(**{"content.xml": ""}), "OpenDocument")], ids=range(5))
def test_a_format_that_is_not_read_is_named(ermine, start, name):
    ermine.write("data.csv", start)
    assert name in ermine.refuses(on_file())


def test_parquet_and_feather(ermine, expected):
    if not (BUILD / "lib/ermine/arrow_reader.so").exists():
        ermine.write("data.csv", b"PAR1\x15\x04")
        assert "built without Arrow" in ermine.refuses(on_file())
        return
    pytest.importorskip("pyarrow")
    for write in (FRAME.to_parquet, FRAME.to_feather, FRAME.assign(day=FRAME.day.dt.date).to_parquet):
        content = written(write)
        assert outcome(fit(ermine, ermine.write("other", content), test="other")) == expected
        assert "cut short" in ermine.refuses(on_file(ermine.write("other", content[:-20])))


def libsvm(first, x=X):
    return "".join(f"{y} " + " ".join(f"{j + first}:{v}" for j, v in enumerate(row)) + "\n" for row, y in zip(x, Y))


def test_libsvm_files_that_count_from_0_and_from_1(ermine):
    ermine.write("one.svm", libsvm(1)), ermine.write("zero.svm", libsvm(0))
    ermine.write("short.svm", libsvm(0, X[:, :3]))
    np.save(ermine.folder / "x.npy", X), np.save(ermine.folder / "y.npy", Y)
    right = fit(ermine, "one.svm", None, test="one.svm").summary["fit"]["test_error"]
    for train, test, design in (("one.svm", "zero.svm", {}), ("zero.svm", "one.svm", {}),
                                ("x.npy", "zero.svm", {"labels": "y.npy"}),
                                ("one.svm", "one.svm", {"labels": "y.npy"})):
        result = fit(ermine, train, None, test=test, **design)
        assert result.summary["fit"]["test_error"] == pytest.approx(right) and result.summary["data"]["d"] == 4
    assert "numbered 0 to 2" in ermine.refuses(on_file("one.svm", None, design={"test": "short.svm"}))
    assert "one format" in ermine.refuses(on_file(ermine.write_matrix(X, y=Y), design={"test": "zero.svm"}))
    assert "'nonsense'" in ermine.refuses(on_file("one.svm", "nonsense"))


def test_words_in_a_npz_file_are_its_labels(ermine):
    np.savez(ermine.folder / "all.npz", X=X, y=np.where(Y > 0, "well", "sick"), ids=np.arange(N))
    assert ermine.command("audit", "all.npz").summary["data"]["positive"] == "well"
    np.savez(ermine.folder / "all.npz", X=X, y=np.where(Y > 0, "well", "sick").astype(object), age=np.arange(N))
    assert "--target" in ermine.refuses(on_file("all.npz", None))
