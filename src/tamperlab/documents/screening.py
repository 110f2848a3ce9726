"""Which of a project's files may leave the machine, and the text that leaves for those that may."""

import re
from dataclasses import replace

from tamperlab.documents.credentials import MASK, MASKED, PRIVATE_KEY, masked
from tamperlab.documents.document import Document, in_parts
from tamperlab.documents.reading import CONVERTED_SUFFIXES, MAX_PLAIN_BYTES, convert, plain
from tamperlab.errors import InputError
from tamperlab.tables import decode

MAX_FILE_BYTES = 1_000_000
MAX_CONFIG_BYTES = 100_000
HEAD_BYTES = 4096
_SECRET = re.compile(
    r"\.env(?:[._-].*|rc)?|.*\.env(?:\.(?!py$)\w+)?|\.flaskenv|\.renviron|\.dev\.vars|[._]netrc|\.(?:npm|pypi|yarn)rc"
    r"|\.(?:pgpass|htpasswd|git-credentials|s3cfg|boto|dockercfg|my\.cnf|vault-token|\w+_history)|rclone\.conf"
    r"|kubeconfig|kaggle\.json|(?:client_secret|service[_-]account).*\.json|.*\.(?:tfvars|tfstate|kdbx|secrets?)"
    r"|(?:.*[._-])?(?:secrets?|credentials?|passwords?|api[_-]?keys?)(?:\.(?:json|ya?ml|toml|ini|cfg|txt|csv))?"
    r"|\.?(?:(?:hf|access|auth|api|github|wandb|openai)[_-]?)?(?:token|key)(?:\.(?:txt|json))?"
)
_KEY = re.compile(r"id_(?:rsa|dsa|ecdsa|ed25519)[^.]*|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|gpg)")
_LOCK = re.compile(r".*[.-]lock(?:b|\.json|\.ya?ml|\.hcl|file)?|go\.sum|npm-shrinkwrap\.json|pylock\..*toml")
_FOLDERS = {
    **dict.fromkeys([".git", ".hg", ".svn", ".jj", ".dvc"], "version control"),
    **dict.fromkeys(
        [".ssh", ".aws", ".gnupg", ".kube", ".docker", ".azure", ".secrets", "secrets", ".env", ".envs"],
        "may hold credentials",
    ),
    **dict.fromkeys(
        ["node_modules", "site-packages", ".venv", ".tox", ".nox", ".pixi"], "installed packages"
    ),
    **dict.fromkeys(
        ["__pycache__", "__macosx", ".ipynb_checkpoints", ".cache", ".idea", ".vscode"], "made by a tool"
    ),
    **dict.fromkeys([".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"], "made by a tool"),
}
_DATA = re.compile(
    r"csv|tsv|jsonl|ndjson|parquet|arrow|feather|arff|libsvm|dat|data|log|out|conllu?|fasta|vocab|xlsx?|np[yz]"
    r"|h5|hdf5|mat|pkl|pickle|pth?|ckpt|safetensors|onnx|gguf|tfrecords?|db|sqlite3?"
)
_BINARY = re.compile(r"png|jpe?g|gif|svg|eps|webp|mp[34]|wav|zip|gz|tgz|tar|bz2|xz|so|dll|exe|pyc|whl|bin")
_NOT_A_PROGRAM = re.compile(
    r"# %% cell \d+ \[(?:raw\]|code\]\n%%(?:bash|sh|script|(?:write)?file (?!\S+\.py)))"
)
_RECORDS = ("json", "txt", "xml", "html")
_CONFIG_OR_DATA = (*_RECORDS, "yaml", "yml")
_DATA_FOLDER = re.compile(r"(?:^|[/_-])(?:data(?:sets?)?|corpus|corpora)(?:/|$)")
_CONFIG_FOLDER = re.compile(r"(?:^|/)(?:conf(?:igs?)?|cfgs?)(?:/|$)")


def folder_reason(name: str) -> str | None:
    return _FOLDERS.get(name.lower())


def secret_reason(name: str) -> str | None:
    if _SECRET.fullmatch(name.lower()):
        return "may hold credentials"
    return "private key" if _KEY.fullmatch(name.lower()) else None


def name_reason(path: str, size: int, *, named: bool = False) -> str | None:
    """Why a file stays behind, from its path in the project and its size. Data and PDFs must be `named`."""
    folder, _, name = path.lower().rpartition("/")
    ending = name.rpartition(".")[2] if "." in name else ""
    if reason := secret_reason(name):
        return reason
    if name == ".git":
        return folder_reason(name)
    if _LOCK.fullmatch(name):
        return "lock file"
    if _BINARY.fullmatch(ending) or (ending == "pdf" and not named):
        return "binary"
    is_large = ending in _CONFIG_OR_DATA and size > MAX_CONFIG_BYTES
    is_record = ending in _RECORDS and _DATA_FOLDER.search(folder) and not _CONFIG_FOLDER.search(folder)
    if not named and (_DATA.fullmatch(ending) or is_large or is_record):
        return "data"
    limit = MAX_PLAIN_BYTES if f".{ending}" in (*CONVERTED_SUFFIXES, ".md") else MAX_FILE_BYTES
    if size > limit:
        return f"over the limit of {limit // 10**6} MB for one file"
    return None if size else "empty"


def content_reason(name: str, head: bytes) -> str | None:
    """The same, from a file's first `HEAD_BYTES`."""
    if name.lower().endswith(CONVERTED_SUFFIXES):
        return None
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "binary"
    return (
        "private key"
        if PRIVATE_KEY.match(head[:200].decode(errors="replace").lstrip("\ufeff \r\n"))
        else None
    )


def screened(name: str, data: bytes) -> Document:
    """A file's text with its credentials masked. An InputError holds the reason why there is none."""
    if name.lower().endswith(CONVERTED_SUFFIXES):
        whole = convert(name, data, masked)
        parts = [masked(part, "" if _NOT_A_PROGRAM.match(part) else name) for part in whole.parts()]
        document = in_parts(whole.unit, parts, whole.gaps)
    elif (text := decode(data)) is None:
        raise InputError("not text in an encoding that we read")
    else:
        document = Document(masked(plain(text).text, name))
    if len(document.text.encode(errors="replace")) > MAX_FILE_BYTES:
        raise InputError("over the limit of 1 MB for one file")
    places = [str(number) for number, part in enumerate(document.parts(), 1) if MASK in part]
    where = ", ".join(places[:10]) + ", …" * (len(places) > 10)
    notes = [f"{MASKED} in {document.unit} {where}"] if places else []
    return replace(document, gaps=[*document.gaps, *notes])
