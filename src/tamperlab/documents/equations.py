"""Word's equations (Office Math) on one line, in a notation close to LaTeX."""

from typing import Any

from tamperlab.documents.document import script
from tamperlab.documents.word_styles import is_shown


def equation(node: Any) -> str:
    def part(name: str) -> str:
        return "".join(map(equation, node.iterchildren(f"{{*}}{name}")))

    def each(name: str, parent: Any = node) -> list[str]:
        return [equation(child) for child in parent.iterchildren(f"{{*}}{name}")]

    def setting(name: str, default: str) -> str:
        found = node.find(f"{{*}}{kind}Pr/{{*}}{name}")
        return default if found is None else next(iter(found.attrib.values()), default)

    def scripts() -> str:
        return script("_", part("sub")) + script("^", part("sup"))

    match kind := node.tag.rpartition("}")[2]:
        case "t":
            return node.text or ""
        case "del" | "moveFrom":
            return ""
        case "r" if not is_shown([node]):
            return ""
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')} choose {part('den')}"
        case "f":
            fraction = f"{_grouped(part('num'))}/{_grouped(part('den'))}"
            beside = (node.getprevious(), node.getnext())
            alone = all(other is None or other.tag.endswith("Pr") for other in beside)
            return fraction if alone else f"({fraction})"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + scripts()
        case "sPre":
            return scripts() + part("e")
        case "rad":
            return f"root({part('deg')}, {part('e')})" if part("deg") else f"√({part('e')})"
        case "nary":
            return f"{setting('chr', '∫')}{scripts()} {part('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(each("e")) + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + script("_" if kind == "limLow" else "^", part("lim"))
        case "acc":
            return _grouped(part("e")) + setting("chr", "\u0302")
        case "bar":
            return f"bar({part('e')})"
        case "m":
            return f"[{'; '.join(', '.join(each('e', row)) for row in node.iterchildren('{*}mr'))}]"
        case "eqArr" | "oMathPara":
            return "; ".join(each("e") + each("oMath"))
    return "".join(map(equation, node.iterchildren("{*}*")))


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.replace(".", "").isdigit() else f"({text})"
