"""Small documents, made on the spot."""

import docx


def write_pdf(path, *pages, is_locked=False):
    """One page for each text, in a font that every reader has."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n, text in enumerate(pages):
        drawn = (
            "BT /F 10 Tf 14 TL 40 800 Td" + "".join(f" ({s})'" for s in text.splitlines()) + " ET"
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {5 + 2 * n} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>" * is_locked
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{lock}>>"
    path.write_text(f"{body}{index}{trailer}\nstartxref\n{len(body)}\n%%EOF\n")
    return path


def write_docx(path, *parts):
    """A string is a paragraph, and a list of rows a table."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
            continue
        for row, texts in zip(document.add_table(len(part), len(part[0])).rows, part, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    document.save(path)
    return path
