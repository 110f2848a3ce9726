import pytest

from tamperlab.papers.reading import load_paper


@pytest.fixture
def write(tmp_path):
    """Write files into the folder `name`, and return it."""

    def write_files(files, name="paper"):
        folder = tmp_path / name
        for relative, content in files.items():
            path = folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write_files


@pytest.fixture
def read(write):
    """Load a paper made of a body, a preamble and further files."""

    def read_parts(body, preamble="", files=None):
        main = f"\\documentclass{{article}}\n{preamble}\n"
        main += f"\\begin{{document}}\n{body}\n\\end{{document}}\nleftover"
        return load_paper(write({"main.tex": main, **(files or {})}))

    return read_parts
