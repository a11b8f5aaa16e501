"""An equation of a Word document on one line. Its parts, run together, would be other numbers."""

from xml.etree.ElementTree import Element

from seqgpt_webui.files.word.package import value

# What goes before each part.
_SIGNS = {"den": "/", "sup": "^", "sub": "_", "lim": "_"}


def equation_text(node: Element) -> str:
    if node.tag == "t":
        return node.text or ""
    if node.tag in ("del", "moveFrom") or node.tag.endswith("Pr"):
        return ""
    parts = [equation_text(child) for child in node if not child.tag.endswith("Pr")]
    inner = "".join(parts)
    match node.tag:
        case "num" | "den" | "sup" | "sub" | "lim" if inner:
            return _SIGNS.get(node.tag, "") + (inner if inner.isalnum() else f"({inner})")
        case "f" | "sSup" | "sSub" | "sSubSup" | "sPre":
            return f" {inner} "
        case "d":
            between = value(node, "dPr/sepChr", "|").join(parts)
            return value(node, "dPr/begChr", "(") + between + value(node, "dPr/endChr", ")")
        case "rad" if parts:
            return f" {''.join(parts[:-1])}√({parts[-1]})"
        case "nary":
            return value(node, "naryPr/chr", "∫") + "".join(parts[:-1]) + " " + "".join(parts[-1:])
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(parts)
        case "mr":
            return ", ".join(parts)
    return inner
