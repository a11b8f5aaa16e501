"""Word files from their XML, which is the only way to get what python-docx cannot write."""

from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

_OOXML = "http://schemas.openxmlformats.org"
_USUAL = {
    "w": f"{_OOXML}/wordprocessingml/2006/main",
    "r": f"{_OOXML}/officeDocument/2006/relationships",
}
_STRICT = {
    "w": "http://purl.oclc.org/ooxml/wordprocessingml/main",
    "r": "http://purl.oclc.org/ooxml/officeDocument/relationships",
}
_OTHERS = {
    "a": f"{_OOXML}/drawingml/2006/main",
    "c": f"{_OOXML}/drawingml/2006/chart",
    "m": f"{_OOXML}/officeDocument/2006/math",
    "mc": f"{_OOXML}/markup-compatibility/2006",
    "pic": f"{_OOXML}/drawingml/2006/picture",
    "v": "urn:schemas-microsoft-com:vml",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "wp": f"{_OOXML}/drawingml/2006/wordprocessingDrawing",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
}
_ROOTS = {"header": "hdr", "footer": "ftr"}


def write_word(path, body, *, is_strict=False, chunks=None, dangling=(), **parts):
    """`parts` are by kind, such as `styles`, and `chunks` by name. Either is its link's id."""
    spaces = (_STRICT if is_strict else _USUAL) | _OTHERS
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in spaces.items())

    def links(*found):
        listed = "".join(
            f'<Relationship Id="{key}" Type="{spaces["r"]}/{kind}" Target="{target}"/>'
            for key, kind, target in found
        )
        return (
            f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{listed}</Relationships>'
        )

    contents = {"document": f"<w:body>{body}</w:body>", **parts}
    types = "".join(
        f'<Override PartName="/word/{kind}.xml" ContentType="application/vnd.openxmlformats-'
        f'officedocument.wordprocessingml.{kind.replace("document", "document.main")}+xml"/>'
        for kind in contents
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_OOXML}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        )
        archive.writestr("_rels/.rels", links(("main", "officeDocument", "word/document.xml")))
        archive.writestr(
            "word/_rels/document.xml.rels",
            links(
                *((kind, kind, f"{kind}.xml") for kind in (*parts, *dangling)),
                *((name, "aFChunk", f"/word/{name}") for name in chunks or ()),
            ),
        )
        for kind, xml in contents.items():
            root = _ROOTS.get(kind, kind)
            archive.writestr(f"word/{kind}.xml", f"<w:{root} {declared}>{xml}</w:{root}>")
        for name, data in (chunks or {}).items():
            archive.writestr(f"word/{name}", data)
    return path


def tag(name, val):
    return f'<w:{name} w:val="{val}"/>'


def run(text, look=""):
    """XML is taken as it is, here and below."""
    content = text if text.startswith("<") else f'<w:t xml:space="preserve">{escape(text)}</w:t>'
    return f"<w:r><w:rPr>{look}</w:rPr>{content}</w:r>"


def paragraph(*runs, properties=""):
    inner = "".join(part if part.startswith("<") else run(part) for part in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"


def cell(content="", properties=""):
    inner = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{inner}</w:tc>"


def row(*cells):
    return f"<w:tr>{''.join(part if part.startswith('<') else cell(part) for part in cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def style(name, inner, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{name}">{tag("name", name)}{inner}</w:style>'


def field_mark(kind, inner=""):
    return run(f'<w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar>')


def field_code(code):
    return run(f"<w:instrText>{escape(code)}</w:instrText>")


def field(code, result="", form=""):
    begin = field_mark("begin", f"<w:ffData>{form}</w:ffData>" if form else "")
    shown = field_mark("separate") + run(result) if result else ""
    return begin + field_code(code) + shown + field_mark("end")


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def level(depth, template, number_format="decimal", start=1, more=""):
    rules = tag("start", start) + tag("numFmt", number_format) + more + tag("lvlText", template)
    return f'<w:lvl w:ilvl="{depth}">{rules}</w:lvl>'


def definition(key, *levels):
    return f'<w:abstractNum w:abstractNumId="{key}">{"".join(levels)}</w:abstractNum>'


def word_list(key, definition_key, overrides=None):
    changes = "".join(
        f'<w:lvlOverride w:ilvl="{depth}">{xml}</w:lvlOverride>'
        for depth, xml in (overrides or {}).items()
    )
    return f'<w:num w:numId="{key}">{tag("abstractNumId", definition_key)}{changes}</w:num>'


def in_list(key=1, depth=0):
    return f"<w:numPr>{tag('ilvl', depth)}{tag('numId', key)}</w:numPr>"


def item(text, depth=0, key=1):
    return paragraph(text, properties=in_list(key, depth))
