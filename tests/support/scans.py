"""Pictures of text, made on the spot."""

from PIL import Image, ImageDraw, ImageFont

LINE_HEIGHT, MARGIN = 44, 40


def picture_of(*lines, width=640):
    """A line is a text, or a list of cells, each with its distance from the margin."""
    picture = Image.new("RGB", (width, 2 * MARGIN + LINE_HEIGHT * len(lines)), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(28)
    for number, line in enumerate(lines):
        for left, text in [(0, line)] if isinstance(line, str) else line:
            pen.text((MARGIN + left, MARGIN + LINE_HEIGHT * number), text, "black", font)
    return picture


def write_scan(path, *texts):
    """A page for each text, in the format that the name says."""
    first, *others = (picture_of(*text.splitlines()) for text in texts)
    first.save(path, **({"save_all": True, "append_images": others} if others else {}))
    return path
