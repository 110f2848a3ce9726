"""Masking the credentials that are written in a file. Every line keeps its number.

The patterns are our own. detect-secrets knows no Hugging Face, Anthropic or Weights & Biases key, and
catches unknown keys by an entropy rule that also takes commit hashes.
"""

import re
from pathlib import PurePath

MASK = "[credential removed]"
MASKED = "a credential is masked"
PRIVATE_KEY = re.compile(
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|PuTTY-User-Key-File-\d"
)
_KEY_END = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-MAC: \w+")
_KEY_BODY = re.compile(r"(?:(?:\\[rn]|[\s\"'#+,\\])*+[A-Za-z0-9+/=]{16,}+)*+")
_LONGEST_KEY = 20_000
_ISSUED = re.compile(
    r"(?:(?<![\w-])|(?<=\\n))(?:"
    r"sk-(?:ant|proj|or|svcacct|admin|lf)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}[\w-]*|(?:hf|api_org)_[A-Za-z0-9]{30,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{16,}|(?:gsk|r8|npm|fw)_[A-Za-z0-9]{24,}|(?:xai|pplx|tvly|csk)-[A-Za-z0-9]{30,}"
    r"|(?:nvapi|pypi)-(?=[\w-]{0,60}[A-Z])[\w-]{40,}|(?:wandb_v1|lsv2|tgp_v1|dckr_pat)_[\w-]{24,}"
    r"|dapi[0-9a-f]{32}|SG\.[\w-]{20,}\.[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|eyJhcGlf[\w=+/]{30,}"
    r"|AGE-SECRET-KEY-1\w+|\d{8,10}:AA[\w-]{30,})"
)
# In each of these the last group that matched is the credential.
_PLACED = re.compile(
    r"://[^\s/:@\"']{0,100}:([^\s/\"']{1,200})@|://(\w{32,200})@"
    r"|(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
    r"|\b(?:Bearer|Basic|Token) +((?=[\w.+/~-]{0,60}\d)[\w.+/~-]{16,}=*)"
    r"|Authorization\W{1,6}(?:Bearer|Basic|Token) +([\w.+/~-]{8,}=*)"
    r"|\blogin(?: +--\w+)*[ (\"']+([0-9a-f]{32,})|[?&;](?:sig|X-Amz-Signature)=([\w%+/=-]{16,})"
    r"|[aA]uth ?=? ?\( ?[\"'][^\"'\n]{0,80}[\"'], ?[\"']([^\"'\n]+)"
    r"|\b(?:curl\b[^\n]{0,200}? (?:-u|--user) [\"']?[^\s:]{1,80}:|sshpass -p ?[\"']?)([^\s\"']+)"
    r"|\.login\(\s*[^,()\n]{1,80},\s*[\"']([^\"'\n]+)"
    r"|\b(?:(?:mysql|mariadb)[\w-]{0,9} (?:[^\n|;&]{0,200}? )?-p|redis-cli (?:[^\n|;&]{0,200}? )?-a "
    r"|(?:(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)) (?:[^\n|;&]{0,200}? )?-p )"
    r"(?:\"([^\"\n]+)|'([^'\n]+)|([^\s\"'-][^\s\"']*))"
    r"|<(?i:password|secret|token|api_?key)>([^<\n]+)</"
)
_WORD = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth|credentials?)(?:_?\d)?(?![\w-])"
)
_NAME = re.compile(r"[\w-]*\Z")
_SURE = re.compile(
    r"(?i)(?:password|passwd|passphrase|pwd|secret|(?:db|smtp|mail|ftp|ssh|admin|user|redis|mysql)[_-]?pass"
    r"|(?:api|access|secret|private|auth|account|client|licen[sc]e|subscription|wandb|openai)[_-]?key"
    r"|(?:api|access|auth|refresh|bearer|bot|hf|hub|github|slack|secret)[_-]?token)(?:_?\d)?\Z"
)
_HARMLESS = re.compile(r"(?i)(?:cache|commit|hash|sort|public|run|model|data(?:set)?|s3|object)[_-]?key\Z")
_LITERAL = r"[bru]?(?P<quote>\"\"\"|'''|[\"'`])(?P<quoted>(?:\\.|(?!(?P=quote))[^\n\\]){1,4000})(?P=quote)"
_ASSIGNED = re.compile(
    r"[\"']?\]?[ \t]*(?::[ \t]*[\w\[\]| .]{1,30}?[ \t]*=(?=\s*[\"'(])|:[=-]|=>|<-|\?=|==?|:)[ \t]*"
    rf"(?:(?:(?:SecretStr)?\(\s*|\\?\n\s*(?=[\"'][^\n]*[\"'],?\n))?{_LITERAL}"
    r"|(?:[|>]-?\n[ \t]*)?(?P<bare>[^\s\"'`]{1,4000}))"
)
_DEFAULTED = re.compile(rf"[\"'](?:\)\s*or|,(?:[^()]{{0,120}}?default\s*=)?)\s*{_LITERAL}")
_FOLLOWING = re.compile(rf"[ \t]+(?:{_LITERAL}|(?P<bare>[^\s\"'`\\-]\S{{0,4000}}))")
_VALUE_FIELD = re.compile(r"[\"']?,?\s{1,80}[\"']?value\b")
_UNPACKED = re.compile(r"(?m)^[ \t]*\(?([\w.]++(?:, *[\w.]++)++)\)? *= *\(?(.+)")
_ELEMENT = re.compile(rf" *(?:{_LITERAL}|(?:[^,()]|\([^()]*\))++)")
_LOOKUP = re.compile(r"(?:env|get|setdefault|argument|option|_string)\(\s*[\"']\Z")
_REFERENCE = re.compile(
    r"\$[{(]|\$[A-Za-z_]+\Z|\{.*\}\Z|\{\{|<.*>\Z|\[.*\]\Z|%[s(]|[~.]{0,2}/[\w./-]*\Z|[A-Z]+(?:_[A-Z]+)+\Z|\W*\Z"
    r"|(?i:none|null|true|false|yes|no|str|string|required|optional|empty)\W*\Z|!\w+\Z|\[credential"
    r"|(?:\d{1,2}|\d\.\d+)[,;)}]*\Z"
)
_RANDOM = re.compile(r"[A-Za-z0-9+/]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}")
_WORDS_OR_CALL = re.compile(r"[a-z]+ [a-z]+ [a-z]|[\w.]+[(\[]")
_PROSE = ("md", "markdown", "rst", "tex", "docx", "pdf")
_SETTINGS = ("yaml", "yml", "ini", "cfg", "conf", "properties")
_CODE = ("py", "ipynb", "r", "jl", "m", "js", "ts", "java", "go", "rs", "c", "cc", "cpp", "cu", "h", "lua")


def masked(text: str, name: str = "") -> str:
    """`name` is the file's. In a program a word without quotes is a variable, and elsewhere a value."""
    spans = [*_private_keys(text), *_named(text, PurePath(name).suffix.lower()[1:])]
    spans += [found.span() for found in _ISSUED.finditer(text)]
    for found in _PLACED.finditer(text):
        if not _REFERENCE.match(found[found.lastindex or 0]):
            spans.append(found.span(found.lastindex or 0))
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _private_keys(text: str) -> list[tuple[int, int]]:
    spans = []
    for begin in PRIVATE_KEY.finditer(text):
        end = _KEY_END.search(text, begin.end(), begin.end() + _LONGEST_KEY) or _KEY_BODY.match(
            text, begin.end()
        )
        if end and _RANDOM.search(text, begin.end(), end.end()):
            spans.append((begin.start(), end.end()))
    return spans


def _named(text: str, suffix: str) -> list[tuple[int, int]]:
    """Values under a name that says what they are. `token` or `key` needs a value that looks random."""
    spans, unpacked = _unpacked(text) if suffix in _CODE else ([], set())
    for word in _WORD.finditer(text):
        line = text[max(word.start() - 120, 0) : word.end()]
        before = _NAME.sub("", line)
        name, lead = line[len(before) :], before.rpartition("\n")[2].lstrip()
        field = _VALUE_FIELD.match(text, word.end())
        found = _ASSIGNED.match(text, (field or word).end())
        if not found and _LOOKUP.search(before):
            found = _DEFAULTED.match(text, word.end())
        elif not found and (name.startswith("--") or lead in ("ENV ", "%env ", "setenv ")):
            found = _FOLLOWING.match(text, word.end())
        if not found or word.end() in unpacked or _HARMLESS.search(name):
            continue
        group = "quoted" if found["quoted"] else "bare"
        value, start = found[group], found.start(group)
        if before.endswith("${"):
            value = value.partition("}")[0]
        # A connection string, such as "Uid=me;Pwd=…;".
        is_quoted = lead.endswith(";") or lead.count('"') % 2 or lead.count("'") % 2
        if in_string := group == "bare" and is_quoted and text[word.end() : start] == "=":
            value = value.partition(";")[0]
        is_bare = group == "bare" and not in_string and not lead.startswith(("%", "!"))
        is_variable = is_bare and suffix in _CODE and not lead.startswith("#")
        is_prose = is_bare and suffix in (*_PROSE, *_CODE) and _WORDS_OR_CALL.match(text, start)
        is_sure = _SURE.search(name) and not (is_variable or is_prose or _REFERENCE.match(value))
        is_expression = value.startswith("${") or (is_variable and re.search(r"[.(\[_]", value))
        if is_sure and is_bare and suffix in _SETTINGS and (field or lead in ("", "- ")) and value[0] != "&":
            spans.append((start, _scalar_end(text, start, len(before.rpartition("\n")[2]))))
        elif is_sure or (_looks_random(value) and not is_expression):
            spans.append((start, start + len(value)))
    return spans


def _unpacked(text: str) -> tuple[list[tuple[int, int]], set[int]]:
    """The credentials in lines such as `user, password = "me", "…"`, and where each of those names ends."""
    spans, ends = [], set()
    for line in _UNPACKED.finditer(text):
        names = list(re.compile(r"[\w.]+").finditer(text, *line.span(1)))
        values = list(_ELEMENT.finditer(text, *line.span(2)))
        # In a call's arguments, the next value is a keyword.
        if len(values) < len(names) or re.match(r" *\w+ *=", values[1][0]):
            continue
        for name, value in zip(names, values, strict=False):
            ends.add(name.end())
            quoted = value["quoted"] or ""
            is_random = _WORD.search(name[0]) and not _HARMLESS.search(name[0]) and _looks_random(quoted)
            if (is_random or _SURE.search(name[0])) and not _REFERENCE.match(quoted):
                spans.append(value.span("quoted"))
    return spans, ends


def _scalar_end(text: str, start: int, indent: int) -> int:
    """A setting without quotes runs to a comment or its line's end, and on over lines that are set deeper."""
    rest = re.compile(rf"\S+(?:[ \t]+[^\s#]\S*)*(?:\n {{{indent + 1},}}[^\s#].*)*").match(text, start)
    return rest.end() if rest else start


def _looks_random(value: str) -> bool:
    runs = [] if " " in value else _RANDOM.findall(value[:200])
    return any(len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}", run)) > 2 for run in runs)
