"""PDFs written instruction by instruction, to look as real producers leave them."""

import random

HEIGHT = 792
# Every character of this font is a square, and stands for the code point that is its code.
WIDE = "W"
# This one does not say what its glyphs stand for.
UNMAPPED = "U"


def text(words, x=72, y=600, size=10, font="F", state="", turn="1 0 0 1"):
    """`state` has further operators, and `turn` the first four numbers of the matrix."""
    if font in (WIDE, UNMAPPED):
        shown = f"<{words.encode('utf-16-be').hex()}>"
    else:
        shown = f"<{words.encode('latin-1').hex()}>"
    return f"q BT /{font} {size} Tf {state} {turn} {x} {y} Tm {shown} Tj ET Q\n"


def lines(*rows, x=72, y=600, **options):
    return "".join(text(row, x, y - 13 * number, **options) for number, row in enumerate(rows))


def picture(x=0, y=0, width=612, height=HEIGHT):
    return f"q {width} 0 0 {height} {x} {y} cm /Picture Do Q\n"


def outlines(count):
    """So many shapes like an S, as when text is turned into curves."""
    shape = "0 0 m 6 0 6 4 3 4 c 0 4 0 8 6 8 c 6 9 l -1 9 -1 3 3 3 c 5 3 5 1 0 1 c h f"
    places = ((72 + 8 * (number % 50), 600 - 13 * (number // 50)) for number in range(count))
    return "".join(f"q 1 0 0 1 {x} {y} cm {shape} Q\n" for x, y in places)


def string(words):
    return f"<feff{words.encode('utf-16-be').hex()}>"


class Pdf:
    def __init__(self):
        self._objects = ["", ""]  # the catalogue and the tree of pages
        self._pages, self._fields = [], []
        self._map = self.add("")
        noise = random.Random(0).randbytes(32 * 32).hex()
        image = "/Subtype/Image/Width 32/Height 32/ColorSpace/DeviceGray/BitsPerComponent 8"
        self._picture = self.stream(f"{noise}>", f"{image}/Filter/ASCIIHexDecode")
        wide = (
            "/Subtype/Type0/BaseFont/Square/Encoding/Identity-H/DescendantFonts[<</Type/Font"
            "/Subtype/CIDFontType2/BaseFont/Square/DW 1000/FontDescriptor<</FontName/Square"
            "/Flags 4/Ascent 880/Descent -120/FontBBox[0 -120 1000 880]>>"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
        )
        self._fonts = self.add(
            "<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
            "/S<</Type/Font/Subtype/TrueType/BaseFont/Wingdings/Encoding/WinAnsiEncoding"
            f"/FirstChar 0/LastChar 255/Widths[{'900 ' * 256}]>>"
            f"/{WIDE}<</Type/Font{wide}/ToUnicode {self._map}>>/{UNMAPPED}<</Type/Font{wide}>>>>"
        )

    def add(self, content):
        self._objects.append(content)
        return f"{len(self._objects)} 0 R"

    def stream(self, data, keys=""):
        return self.add(_stream(data, keys))

    def form(self, drawn, width=200, height=16):
        keys = f"/Subtype/Form/BBox[0 0 {width} {height}]{self._resources()}"
        return self.stream(drawn, keys)

    def annotation(self, kind, keys="", x=150, y=596, width=200, height=16):
        rect = f"/Rect[{x} {y} {x + width} {y + height}]"
        return self.add(f"<</Type/Annot/Subtype/{kind}{rect}{keys}>>")

    def field(self, keys, **place):
        name = f"/T(field{len(self._fields)})"
        self._fields.append(self.annotation("Widget", name + keys, **place))
        return self._fields[-1]

    def page(self, drawn, *annotations, keys="", forms=""):
        self._pages.append(
            self.add(
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 {HEIGHT}]{self._resources(forms)}"
                f"/Contents {self.stream(drawn)}/Annots[{' '.join(annotations)}]{keys}>>"
            )
        )
        return self

    def write(self, path, catalogue="", form=""):
        if self._fields or form:
            fields = f"/Fields[{' '.join(self._fields)}]/DA(/F 10 Tf)/DR<</Font {self._fonts}>>"
            catalogue += f"/AcroForm<<{fields}{form}>>"
        ranges = "".join(f"<{high:02x}00><{high:02x}ff><{high:02x}00>" for high in range(256))
        self._objects[:3] = [
            f"<</Type/Catalog/Pages 2 0 R{catalogue}>>",
            f"<</Type/Pages/Count {len(self._pages)}/Kids[{' '.join(self._pages)}]>>",
            _stream(f"begincmap 256 beginbfrange {ranges} endbfrange endcmap"),
        ]
        parts, index = ["%PDF-1.7\n"], [f"xref\n0 {len(self._objects) + 1}\n0000000000 65535 f \n"]
        length = len(parts[0])
        for number, content in enumerate(self._objects, 1):
            index.append(f"{length:010} 00000 n \n")
            parts.append(f"{number} 0 obj\n{content}\nendobj\n")
            length += len(parts[-1])
        trailer = f"trailer\n<</Size {len(index)}/Root 1 0 R>>\nstartxref\n{length}\n%%EOF\n"
        path.write_text("".join([*parts, *index, trailer]))
        return path

    def _resources(self, forms=""):
        return f"/Resources<</Font {self._fonts}/XObject<</Picture {self._picture}{forms}>>>>"


def _stream(data, keys=""):
    return f"<<{keys}/Length {len(data)}>>\nstream\n{data}\nendstream"
