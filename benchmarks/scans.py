"""Long PDFs and scans: time, memory, and how many known values are read. The model is left out."""

import asyncio
import io
import json
import random
import re
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.report import new_process, peak_memory_gb, table
from benchmarks.workload import cases
from seqgpt_webui.files import ocr
from seqgpt_webui.files.documents import write_table
from seqgpt_webui.files.pdf.reader import read_pdf
from seqgpt_webui.files.pictures import page_of_picture
from seqgpt_webui.jobs.scans import read_scans_of
from seqgpt_webui.store.job import Job
from tests.support.documents import write_pdf
from tests.support.store import new_project, spec_of

_A4_AT_200_DPI = (1654, 2339)
_FONTS = ("DejaVuSansMono", "LiberationMono-Regular", "LiberationSansNarrow-Regular", "DejaVuSans")


def run(receipts=None):
    rows = []
    for measure, kind, sizes in ((_typed, "PDF", (200, 2_000)), (_scanned, "Scan", (10, 100))):
        for pages in sizes:
            with tempfile.TemporaryDirectory() as folder, new_process() as fresh:
                seconds, peak_gb = fresh.submit(measure, Path(folder), pages).result()
            rows.append((kind, f"{pages:,}", f"{seconds:.1f}", f"{peak_gb * 1000:.0f}"))
    table("One long document", ("Kind", "Pages", "Read, s", "Peak MB"), rows)
    if receipts:
        known_values([json.loads(line) for line in Path(receipts).read_text().splitlines()])


def _lines():
    texts = (case.text for case in cases("classify", 200, fillers=(1, 3)))
    return cycle(text[:80] for text in texts if text.isascii())


def _typed(folder, pages):
    path = write_pdf(folder / "a.pdf", *islice(_lines(), pages))
    started = time.perf_counter()
    assert read_pdf(path).text.count("\f") == pages
    return time.perf_counter() - started, peak_memory_gb()


def write_scan(path, pages):
    lines, font, pictures = _lines(), ImageFont.load_default(32), []
    for _ in range(pages):
        pictures.append(picture := Image.new("L", _A4_AT_200_DPI, "white"))
        text = "\n".join(islice(lines, 20))
        ImageDraw.Draw(picture).text((160, 200), text, "black", font, spacing=50)
    pictures[0].save(path, save_all=True, append_images=pictures[1:])
    return path


def _scanned(folder, pages):
    """From the file to a job whose rows have their text. The memory is the reader's."""
    path = write_scan(folder / "a.pdf", pages)
    started = time.perf_counter()
    write_table([(path, path.name)], source := folder / "table")
    spec = spec_of(source, path.name, fields="city")
    job = Job.create(folder / "job", source, spec, new_project(folder, spec.codebook), "")
    asyncio.run(read_scans_of(job, asyncio.Lock()))
    seconds = time.perf_counter() - started
    assert (job.progress.pages_read, job.progress.documents_incomplete) == (pages, 0)
    return seconds, max(peak_memory_gb(child.pid) for child in psutil.Process().children())


def known_values(receipts):
    found, upright, started = [], 0, time.process_time()
    for number, receipt in enumerate(receipts):
        rng = random.Random(number)
        turn = rng.choice([0, 90, 180, 270])
        photo = _worn(_printed(receipt["text"], rng), rng).rotate(turn, expand=True)
        photo.save(saved := io.BytesIO(), "JPEG", quality=55)
        page = ocr.recognise(page_of_picture(saved.getvalue(), 1, ocr.READ_PIXELS))
        text = " ".join(page.text.split())
        found += [value in text for values in receipt["values"].values() for value in values]
        upright += (turn + page.turn) % 360 == 0
    cpu_s = (time.process_time() - started) / len(receipts)
    row = (len(receipts), upright, len(found), sum(found), f"{cpu_s:.1f}")
    header = ("Receipts", "Set upright", "Values", "Read letter for letter", "CPU s each")
    table("Receipts, printed, worn and turned", header, [row])


def _printed(text, rng):
    """Figures that have a line of their own go to the right of the line before."""
    rows = []
    for line in text.splitlines():
        if rows and len(rows[-1]) < 4 and re.fullmatch(r"\D{0,3}[\d.,-]+\D{0,3}", line):
            rows[-1].append(line)
        else:
            rows.append([line])
    size = rng.randint(18, 30)
    font, step = ImageFont.truetype(rng.choice(_FONTS), size), round(1.3 * size)
    width = round(max(font.getlength("   ".join(row)) for row in rows)) + 80
    paper = Image.new("L", (width, step * len(rows) + 100), rng.randint(215, 255))
    pen, ink = ImageDraw.Draw(paper), rng.randint(20, 130)
    for at, (first, *figures) in enumerate(rows):
        pen.text((40, 50 + at * step), first, ink, font)
        pen.text((width - 40, 50 + at * step), "   ".join(figures), ink, font, anchor="ra")
    return paper


def _worn(paper, rng):
    """With a thermal printer's dead dots, a shadow, noise, a slant and blur."""
    pixels, noise = np.asarray(paper).astype(float), np.random.default_rng(rng.getrandbits(32))
    pixels[:, noise.integers(0, paper.width, paper.width // 60)] = pixels.max()
    pixels *= np.linspace(rng.uniform(0.7, 1), 1, paper.height)[:, None]
    pixels += noise.normal(0, 9, pixels.shape)
    photo = Image.fromarray(pixels.clip(0, 255).astype("uint8"))
    photo = photo.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC, expand=True, fillcolor=240)
    return photo.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.1)))
