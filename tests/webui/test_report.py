"""The report says what the rows say, in a page, in Word and in a workbook."""

import io
import subprocess
import sys
import zipfile

import docx
import lxml.html
import openpyxl
import pytest
from PIL import Image

from seqgpt_webui.errors import ConflictError
from seqgpt_webui.findings.report.blocks import Bullets, Heading, Quotes
from seqgpt_webui.findings.report.composing import compose
from seqgpt_webui.findings.report.writing import write_report
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.findings.trends import trends
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.groups import Split
from seqgpt_webui.store.results import store_answers
from seqgpt_webui.workspace.review import Review
from tests.support.jobs import create, wait_for_state
from tests.support.reviews import answer_reviews, reviews_codebook, reviews_table
from tests.support.store import OWNER, labelled
from tests.support.tables import dealt, download

MARKUP = '<img src=x onerror=alert(1)> {{7*7}} "]]>'


@pytest.fixture(scope="module")
def job(make):
    return answer_reviews(make(reviews_table(200), column="text", codebook=reviews_codebook()))


def blocks_of(job, kind):
    return [block for block in compose(Scope.of_job(job), "en").blocks if isinstance(block, kind)]


def written(job, kind, language="en"):
    write_report(Scope.of_job(job), kind, language, [], target := job.folder / f"report.{kind}")
    return target


def test_the_main_findings_are_those_of_the_rows(job):
    main, method = blocks_of(job, Bullets)
    assert main.items == [
        "about: “pizza” is the commonest, in 100 of 200 rows (50%). Next: “salad” (25%), "
        "“waiter” (20%). “pizza” is mostly spoken well of: 100 of its 100 rows are positive. "
        "“waiter” is mostly spoken ill of: 40 of its 40 rows are negative.",
        "Would they come again? “yes” is the commonest, in 160 of 200 rows (80%). "
        "Next: “no” (20%).",
        "20 of 200 rows have a value of city.",
        "“about: waiter” goes with a lower mean of stars: 1.50 with it, 4.50 without.",
        "“again: yes” goes with a higher mean of stars: 4.50 with it, 1.50 without.",
        "“about: waiter” is in 100% of the rows where again is “no”, against 0% elsewhere.",
        "By day, shop, the answers differ no more than chance would explain.",
        "The accuracy has not been measured, so these counts hold the model's errors, of unknown "
        "size.",
    ]
    assert "some/model" in method.items[0]
    assert "Nobody has checked any row." in method.items
    assert not any("order_id" in heading.text for heading in blocks_of(job, Heading))


def test_quotes_are_rows_that_have_their_label(job):
    texts = {number: cells[-1] for number, cells in job.records()}
    found = {block.title: block.quotes for block in blocks_of(job, Quotes)}
    assert list(found)[:3] == ["pizza (positive)", "salad (positive)", "waiter (negative)"]
    for quote in found["waiter (negative)"]:
        assert quote.text == texts[int(quote.source.removeprefix("row "))]
        assert "waiter was negative" in quote.text


def test_only_a_random_sample_gives_an_accuracy_and_a_partial_job_says_so(make):
    job = make("\n".join(["text", *(f"text {n}" for n in range(80))]), labels="a,b")
    with pytest.raises(ConflictError, match="No row has been answered"):
        blocks_of(job, Bullets)
    store_answers(job, [labelled("a", a=0.9, b=0.1)] * 50, "m", "m")
    assert blocks_of(job, Bullets)[0].items[1].startswith("Only 50 of 80 rows have been answered")
    store_answers(job, [labelled("a", a=0.9, b=0.1)] * 30, "m", "m")
    review = Review(job, OWNER)
    for number, item in enumerate(dealt(review, "random", 20)):
        review.record(item.number, {"label": AnswerData(["b" if number < 5 else "a"])})
    main, method = blocks_of(job, Bullets)
    assert main.items[-1] == (
        "In a random sample of 20 rows, the machine's answer was wholly right in 15 "
        "(75%; 95% interval 51% to 91%)."
    )
    assert any(item.startswith("People checked 20 rows") for item in method.items)


def test_the_workbook_has_the_tables_whether_or_not_a_chart_was_opened(make):
    job = answer_reviews(make(reviews_table(200), column="text", codebook=reviews_codebook()))

    def summary():
        return list(openpyxl.load_workbook(download(job, "xlsx")).worksheets[-1].values)

    before = summary()
    trends(Scope.of_job(job), Split("order_id"))
    assert summary() == before
    assert ("2026-03", "pizza", 25, 0.5, 50) in [line[:5] for line in before]
    assert ("waiter", 40, 1.5) in [line[:3] for line in before]


def test_users_words_stay_text_and_the_page_needs_nothing_else(make):
    rows = (f'"{MARKUP[:8]}\x01{n % 2}",{MARKUP[:-4]} number {n}\x02' for n in range(20))
    content = "\n".join(["shop,text", *rows])
    job = make(content, labels=[MARKUP, "b"], column="text", encoding="utf-8")
    store_answers(job, [labelled(MARKUP, **{MARKUP: 1.0})] * 20, "m", "m")
    page = lxml.html.fromstring(written(job, "html").read_text())
    assert page.xpath("//img | //script | //link | //*[@src or @href]") == []
    for place in ("//svg//text", "//table//th", "//li"):
        assert any(MARKUP in element.text_content() for element in page.xpath(place)), place
    document = docx.Document(written(job, "docx"))
    assert document.tables[0].cell(1, 0).text == MARKUP
    assert any(MARKUP[:-4] in paragraph.text for paragraph in document.paragraphs)


def test_a_word_file_in_chinese_has_headings_tables_and_pictures(job):
    document = docx.Document(path := written(job, "docx", "zh"))
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert (headings[0], headings[-1]) == ("主要发现", "方法说明")
    assert [cell.text for cell in document.tables[0].rows[1].cells][:3] == ["pizza", "100", "50.0%"]
    lines = [row.cells for table in document.tables for row in table.rows]
    assert "100%\N{NO-BREAK SPACE}▲ (40)" in [cell.text for cells in lines for cell in cells]
    assert all(cells[0].paragraphs[0].paragraph_format.keep_with_next for cells in lines)
    assert Image.open(io.BytesIO(zipfile.ZipFile(path).read("word/media/image1.png"))).width > 1_300


def test_chinese_is_drawn_on_a_machine_with_no_fonts(tmp_path):
    """A font that lacks them draws every character as the same box, or as nothing."""
    (config := tmp_path / "fonts.conf").write_text("<fontconfig><dir>/nowhere</dir></fontconfig>")
    script = (
        "from seqgpt_webui.findings.drawing import FONT, as_png\n"
        "marks = [{'type': 'text', 'text': text, 'font': FONT} for text in '服价 ']\n"
        "print(len({as_png({'mark': mark, 'data': {'values': [{}]}}) for mark in marks}))"
    )
    environment = {"FONTCONFIG_FILE": str(config)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"3\n"


def test_the_report_by_http_and_in_the_terminal(service, tmp_path):
    rows = (f"{'AB'[n % 2]},{['I love it', 'Never again'][n % 2]}" for n in range(40))
    job = create(service, "\n".join(["shop,text", *rows]).encode(), column="text").json()
    wait_for_state(service, job, "done")
    address = f"/v1/jobs/{job['id']}"
    page = service.http.get(f"{address}/report")
    assert page.headers["content-type"].startswith("text/html")
    assert page.headers["content-disposition"].endswith('"tickets.report.html"')
    assert "is in 100% of the rows where shop is" in page.text
    assert service.http.get(f"{address}/report", params={"by": "town"}).status_code == 422
    assert service.http.get(f"{address}/report", headers={"X-Visitor-Key": "x" * 32}).is_error
    crossed = service.http.get(f"{address}/trends", params={"by": "label"}).json()
    assert [(group["name"], group["rows"]) for group in crossed["groups"]] == [
        ("negative", 20),
        ("positive", 20),
    ]
    assert service.http.get(f"{address}/trends", params={"field": "shop"}).status_code == 422
    listed = service.http.get(f"{address}/rows", params={"by": "label", "group": "negative"})
    assert listed.json()["count"] == 20

    service.run("report", job["id"], "--out", out := tmp_path / "report.docx")
    assert docx.Document(out).paragraphs[0].text == "Findings: tickets.csv"
