"""From a file, through a job on the tiny model, to each kind of download."""

import io
import json
import sqlite3
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.utils.escape import unescape

from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError, NotReadyError, SeqGPTError
from seqgpt.wording import messages
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.files.table import Table
from seqgpt_webui.findings.accuracy import against_known, evidence
from seqgpt_webui.jobs import runner as runner_module
from seqgpt_webui.jobs.summary import summarize
from seqgpt_webui.languages import in_words
from seqgpt_webui.store.answer_data import AnswerData, as_data
from seqgpt_webui.store.index import Index
from seqgpt_webui.workspace.review import Review
from tests.support.store import OWNER, reopened
from tests.support.tables import Counting, advance, csv_rows, dealt, download

MOODS = ("positive", "negative")


def test_chinese_csv_in_and_out(make, answerer):
    content = '编号,评论\r\n007,"便宜, 但是""慢""\n不推荐"\r\n008,服务很好\r\n'.encode("gbk")
    header, first, second = csv_rows(advance(make(content, labels=("满意", "不满意")), answerer))
    assert header == ["编号", "评论", "label", "confidence", "note"]
    assert first[:2] == ["007", '便宜, 但是"慢"\n不推荐']
    assert second[2] == "满意"


def test_both_tasks_with_repeats_blanks_and_names_that_are_taken(make, answerer):
    content = "Label,text,city\nx,Ship it to Oslo,?\ny,,?\n\nz,Ship it to Oslo,?\n"
    fields = {"city": "city", "note": "time"}
    job = advance(make(content, column="TEXT", labels=MOODS, fields=fields), answerer)
    header, first, blank, gap, last = csv_rows(job)
    assert header == ["Label", "text", "city", "label_2", "confidence", "city_2", "note_2", "note"]
    assert (first[:3], first[5], first[3:], gap) == (
        ["x", "Ship it to Oslo", "?"],
        "Oslo",
        last[3:],
        [],
    )
    assert blank[3:] == ["", "", "", "", "The text is blank."]
    assert answerer.asked.count("Ship it to Oslo") == 1


def test_blank_lines_of_a_single_column_keep_their_place(make, answerer):
    job = advance(
        make("Ship it to Oslo\n\n   \nSend it to Lima\n\n", "a.txt", fields=("city",)), answerer
    )
    assert [row[1:] for row in csv_rows(job)[1:]] == [
        ["Oslo", ""],
        ["", "The text is blank."],
        ["", "The text is blank."],
        ["Lima", ""],
    ]


@settings(max_examples=25)
@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from('=+-@"\r\n\x01_x0041_')),
        min_size=1,
        max_size=5,
    )
)
def test_any_text_comes_back_as_text(make, tiny, texts):
    rows = [{"id": f"{n:03}", "text": text} for n, text in enumerate(texts)]
    content = "\n".join(map(json.dumps, rows))
    job = advance(make(content, "a.jsonl", column="text", labels=("=1+1", "@x")), Counting(tiny))

    lines = download(job, "jsonl").read_bytes().splitlines()
    assert [{key: json.loads(line)[key] for key in ("id", "text")} for line in lines] == rows
    for row, written in zip(rows, csv_rows(job)[1:], strict=True):
        assert written[:2] in ([row["id"], row["text"]], [row["id"], "'" + row["text"]])
        assert not any(cell.lstrip().startswith(("=", "@")) for cell in written)

    book = openpyxl.load_workbook(download(job, "xlsx"))
    assert all(cell.data_type != "f" for sheet in book for row in sheet.rows for cell in row)
    written = [unescape(row[1].value or "") for row in book.worksheets[0].iter_rows(min_row=2)]
    assert written == texts


def test_numbers_are_not_taken_for_formulas(make, answerer):
    job = advance(make("n,text\n-5.5,=cmd()\n+3,-2+3\n", column="text", labels=MOODS), answerer)
    assert [row[:2] for row in csv_rows(job)[1:]] == [["-5.5", "'=cmd()"], ["+3", "'-2+3"]]


def test_a_workbook_comes_back_whole_with_a_summary(make, answerer):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Cover"
    book.active["A1"] = "=1+1"
    sheet = book.create_sheet("工单")
    for row in (
        ["Tickets"],
        [],
        ["id", "text"],
        [7, "I love it"],
        [],
        [8, "Never again"],
        [9, "I love it"],
    ):
        sheet.append(row)
    sheet["A4"].number_format, sheet["B3"].font, sheet["D4"].font = (
        "000",
        Font(bold=True),
        Font(italic=True),
    )
    sheet.column_dimensions["B"].width = 44
    sheet.merge_cells("A1:B1")
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 7))
    sheet.add_chart(chart, "H2")
    book.save(data)

    job = advance(
        make(data.getvalue(), "a.xlsx", column="text", labels=(*MOODS, "unused")), answerer
    )
    path = download(job, "xlsx")
    book = openpyxl.load_workbook(path)
    sheet = book["工单"]
    assert book.sheetnames == ["Cover", "工单", "SeqGPT summary"]
    assert [cell.value for cell in sheet["C"]] == [
        None,
        None,
        "label",
        "positive",
        None,
        "negative",
        "positive",
    ]
    assert sheet["D4"].value == pytest.approx(1, abs=0.3)
    assert (sheet["A4"].number_format, sheet["C3"].font.bold, book["Cover"]["A1"].value) == (
        "000",
        True,
        "=1+1",
    )
    assert (sheet.column_dimensions["B"].width, str(sheet.merged_cells)) == (44, "A1:B1")
    with zipfile.ZipFile(data) as before, zipfile.ZipFile(path) as after:
        assert before.read("xl/charts/chart1.xml") == after.read("xl/charts/chart1.xml")
    summary = {row[0]: row[1] for row in book["SeqGPT summary"].values}
    assert [summary[key] for key in (*MOODS, "unused", "Model")] == [2, 1, 0, job.progress.model]

    again = advance(make(path.read_bytes(), "a.xlsx", column="text", labels=MOODS), answerer)
    table = Table.open(download(again, "xlsx"), "a.xlsx")
    assert table.scan("工单").layout.columns[5:7] == ["label_2", "confidence_2"]


@pytest.mark.parametrize("kind", ["filter", "table", "merged"])
def test_results_sort_with_their_rows_and_hide_under_nothing(make, answerer, kind):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text"], [1, "I love it"], [2, "Never again"]):
        book.active.append(row)
    if kind == "filter":
        book.active.auto_filter.ref = "A1:B3"
    elif kind == "table":
        book.active.add_table(openpyxl.worksheet.table.Table(displayName="T", ref="A1:B3"))
    else:
        book.active.merge_cells("B2:D2")
    book.save(data)
    sheet = openpyxl.load_workbook(
        download(advance(make(data.getvalue(), labels=MOODS), answerer), "xlsx")
    ).active
    if kind == "filter":
        assert sheet.auto_filter.ref == "A1:E3"
    elif kind == "table":
        table = sheet.tables["T"]
        assert (table.ref, table.autoFilter.ref) == ("A1:E3", "A1:E3")
        assert table.column_names == [cell.value for cell in sheet[1]]
    else:
        assert sheet["E2"].value == "positive"


def test_blank_json_objects_keep_their_lines(make, answerer):
    job = advance(
        make('{"text": "a"}\n{"text": null}\n\n{"text": "b"}\n{}', "a.jsonl", labels=MOODS),
        answerer,
    )
    notes = [json.loads(line)["note"] for line in download(job, "jsonl").read_text().splitlines()]
    assert notes == ["", "The text is blank.", "", "The text is blank."]


def test_a_cell_too_long_for_xlsx_is_cut_with_a_note(make):
    job = make("text\n" + "a" * 40_000, labels=MOODS)
    assert "was cut" in openpyxl.load_workbook(download(job, "xlsx")).active["D2"].value


def test_json_lines_and_label_studio_carry_scores_and_offsets(make, answerer):
    line = '{"id": 12345678901234567890.10, "text": "Ship it to Oslo"}'
    job = advance(make(line, "a.jsonl", labels=("a<b", "c"), fields=("city",)), answerer)
    written = download(job, "jsonl").read_text()
    assert written.startswith(line[:-1])
    row = json.loads(written)
    assert (set(row["scores"]), row["spans"][0]["start"], row["model"]) == (
        {"a<b", "c"},
        11,
        job.progress.model,
    )

    with zipfile.ZipFile(download(job, "label-studio")) as archive:
        config, (task,) = (
            ElementTree.fromstring(archive.read("config.xml")),
            json.loads(archive.read("tasks.json")),
        )
    choice, span = task["predictions"][0]["result"]
    assert (span["value"]["start"], span["value"]["end"], span["value"]["labels"]) == (
        11,
        15,
        ["city"],
    )
    assert config.find("Labels").get("name") == span["from_name"]
    assert config.find("Choices").get("name") == choice["from_name"]
    assert [option.get("value") for option in config.find("Choices")] == ["a<b", "c"]


def test_label_studio_gets_one_version_and_each_row_names_its_model(make, answerer):
    async def ask(request, ask=answerer.ask):
        reply = await ask(request)
        pairs = zip(reply.results, request.texts, strict=True)
        return replace(
            reply, results=[{"label": replace(own["label"], model=text)} for own, text in pairs]
        )

    answerer.ask = ask
    job = advance(make("text\nfirst\nsecond\n", labels=MOODS), answerer)
    with zipfile.ZipFile(download(job, "label-studio")) as archive:
        tasks = json.loads(archive.read("tasks.json"))
    assert [task["data"]["model"] for task in tasks] == ["first", "second"]
    assert {task["predictions"][0]["model_version"] for task in tasks} == {"first + second"}


def test_a_question_may_have_a_name_that_label_studios_config_uses(make, answerer):
    questions = (
        Values(("city",), name="text"),
        Choice(MOODS, name="text_not_in_text"),
        Values(("city",)),
        Values(("city",), name="span"),
    )
    job = advance(make("row\nShip it to Oslo\n", codebook=Codebook(questions)), answerer)
    given = dict.fromkeys(("text", "fields", "span"), AnswerData(values={"city": ["Lima"]}))
    Review(job, OWNER).record(2, given | {"text_not_in_text": AnswerData(["positive"])})
    with zipfile.ZipFile(download(job, "label-studio")) as archive:
        config = ElementTree.fromstring(archive.read("config.xml"))
        (task,) = json.loads(archive.read("tasks.json"))
    kinds = {tag.get("name"): tag.tag.lower() for tag in config}
    predicted, corrected = task["predictions"][0]["result"], task["annotations"][0]["result"]
    assert (len(kinds), kinds["text"], kinds["text_2"]) == (len(config), "labels", "text")
    assert (config.find("Text").get("value"), task["data"]["text"]) == ("$text", "Ship it to Oslo")
    assert {tag.get("toName") for tag in config} == {"text_2", None}
    for result in predicted + corrected:
        assert (kinds[result["from_name"]], result["to_name"]) == (result["type"], "text_2")
    assert [result["id"] for result in predicted if "id" in result] == ["span0", "span1", "span2"]


def test_a_dollar_sign_is_no_variable_to_label_studio(make, answerer):
    job = advance(make("text\nhi\n", labels=("$20 refund", "c"), fields=("US$5",)), answerer)
    with zipfile.ZipFile(download(job, "label-studio")) as archive:
        config = archive.read("config.xml").decode()
    assert '<Choice value="$\u206020 refund" alias="$20 refund" />' in config
    assert '<Label value="US$\u20605" alias="US$5" />' in config


def test_a_partial_download_has_every_row_and_a_reopened_job_goes_on(make, answerer):
    job = advance(
        make("text\n" + "".join(f"I love it {n}\n" for n in range(20)), labels=MOODS), answerer, 1
    )
    assert [row[-1] for row in csv_rows(job)[1:]] == [""] * 4 + ["Not processed yet."] * 16
    assert advance(reopened(job), answerer).progress.rows_done == 20
    assert len(answerer.asked) == 20


def test_a_job_never_mixes_two_models(make, answerer):
    job = advance(
        make("text\n" + "".join(f"t {n}\n" for n in range(20)), labels=MOODS), answerer, 1
    )
    for change in (
        {"name": "other"},
        {"precision": "int8"},
        {"fingerprint": "retrained"},
        {"encoder": "none"},
    ):
        answerer.info = replace(answerer.engine.info, **change)
        with pytest.raises(ConflictError, match="This job began with") as refusal:
            advance(job, answerer)
        assert ("encoder" in str(refusal.value)) == ("name" not in change)
    assert job.progress.rows_done == 4


def test_a_text_that_kills_the_worker_gets_a_note(make, answerer, monkeypatch):
    async def ask(request, ask=answerer.ask):
        if "poison" in request.texts:
            raise NotReadyError(messages.WORKER_DIED())
        return await ask(request)

    answerer.ask = ask
    monkeypatch.setattr(runner_module, "_RETRY_S", 0)
    rows = csv_rows(advance(make("text\nI love it\npoison\nNever again\n", labels=MOODS), answerer))
    assert [row[1] for row in rows[1:]] == ["positive", "", "negative"]
    assert "died 4 times" in rows[2][-1]


def test_a_job_from_a_newer_release_is_left_alone(make):
    job = make("text\na\n", labels=MOODS)
    with sqlite3.connect(job.folder / "job.sqlite3") as database:
        assert database.execute("PRAGMA user_version").fetchone() == (5,)
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(SeqGPTError, match="newer release"):
        reopened(job)


def test_a_job_with_several_labels_a_row(make, answerer):
    content = "text,truth\n苹果公司发布iPhone; 股市今天大涨,财经; 科技\n公牛队赢得比赛,财经\n"
    form = {"labels": "财经,体育,科技", "multi_label": True, "known_column": "truth"}
    job = advance(make(content, **form), answerer)
    assert [set(row[2].split("; ")) for row in csv_rows(job)[1:]] == [{"科技", "财经"}, {"体育"}]
    assert against_known(job).labels.accuracy.value == 0.5
    Review(job, OWNER).record(3, {"label": AnswerData(["体育", "财经"])})
    assert dict(*summarize(Index(job), 5).labels.values()) == {"财经": 2, "体育": 1, "科技": 1}


def test_a_users_words_are_never_taken_for_a_message(make, answerer):
    job = advance(
        make("Model\nThe text is blank.\n", labels=MOODS, language="zh", header_row=1), answerer
    )
    rows = list(openpyxl.load_workbook(download(job, "xlsx"))["SeqGPT 汇总"].values)
    assert ("文本列", "Model") in [row[:2] for row in rows]
    with pytest.raises(InvalidInputError) as refusal:
        make("text\na\n", labels=MOODS, column="Model")
    assert in_words(refusal.value.message, "zh").startswith("没有名为“Model”的列")


@pytest.mark.parametrize(("fields", "column"), [("", "confidence"), ("city", "certainty")])
def test_the_rows_to_accept_are_those_that_a_filter_on_the_download_finds(
    make, answerer, fields, column
):
    texts = [
        f"{['I love it', 'Ship it to Oslo', 'Never again'][n % 3]} {n // 2}" for n in range(240)
    ]
    job = advance(
        make("\n".join(["id,text", "0,", *(f"1,{t}" for t in texts)]), labels=MOODS, fields=fields),
        answerer,
    )
    review = Review(job, OWNER)
    for row in dealt(review, "random", 130):
        given = {q.name: as_data(row.answers.best(q)) for q in review.questions}
        is_right = row.answers.confidence > 0.3
        review.record(row.number, given if is_right else given | {"label": AnswerData()})
    header, *rows = csv_rows(job)
    cells = [row[header.index(column)] for row in rows if row[1]]
    for target in (0.5, 0.9, 0.999):
        found = evidence(Index(job), target).threshold
        passes = [float(cell) >= found.certainty for cell in cells if cell]
        assert (found.accept, found.review) == (sum(passes), len(passes) - sum(passes))
        assert found.accept


def test_a_corrected_value_that_is_not_in_the_text_reaches_label_studio(make, answerer):
    job = advance(make("text\nShip it to New York\n", fields="city"), answerer)
    Review(job, OWNER).record(2, {"fields": AnswerData(values={"city": ["NYC", "New York"]})})
    with zipfile.ZipFile(download(job, "label-studio")) as archive:
        span, other = json.loads(archive.read("tasks.json"))[0]["annotations"][0]["result"]
        box = ElementTree.fromstring(archive.read("config.xml")).find("TextArea")
    assert (span["value"]["text"], other["value"]) == ("New York", {"text": ["city: NYC"]})
    assert box.get("name") == other["from_name"]
