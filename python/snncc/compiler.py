"""Finds the compiler, runs it, and turns its messages into exceptions and warnings."""

import os
import re
import subprocess
import warnings
from collections.abc import Mapping
from pathlib import Path

from snncc.errors import Error

Options = Mapping[str, object]

_PACKAGE = Path(__file__).resolve().parent

# Python reserves the word `from`.
_ALIASES = {"from_": "from", "preset": "from"}


def own_compiler() -> Path:
    """Gives the compiler inside the wheel, or else the one that this checkout has built."""
    for prefix in (_PACKAGE / "toolchain", _PACKAGE.parent.parent / "build"):
        if (prefix / "bin/snncc").is_file():
            return prefix / "bin/snncc"
    raise Error(
        f"the compiler is missing from {_PACKAGE}\n"
        "  note: install the wheel again, or run ./dev build in a checkout"
    )


def find_compiler() -> Path:
    return Path(os.environ.get("SNNCC") or own_compiler()).resolve()


def compiler_identity() -> str:
    """Gives a text that changes whenever the compiler does, or a file that it links with."""
    compiler = find_compiler()
    files = [compiler, *sorted(compiler.parent.parent.glob("lib/snncc/**/*"))]
    # Reading the files themselves would take longer than compiling a small model.
    found = {str(path): path.stat() for path in files if path.is_file()}
    return repr([(name, status.st_size, status.st_mtime_ns) for name, status in found.items()])


def _text_of(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _arguments_for(keyword: str, value: object) -> list[str]:
    option = "--" + _ALIASES.get(keyword, keyword).replace("_", "-")
    if value is None or isinstance(value, bool):
        return [option] if value else []
    if isinstance(value, Mapping):
        items = [f"{key}={_text_of(item)}" for key, item in value.items()]
    else:
        items = [_text_of(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if not all(items):
        raise Error(f"{keyword}= is empty")
    # --set is the one option that is repeated instead of taking a list.
    if option != "--set" and items:
        items = [",".join(items)]
    # With the equals sign, a value that starts with a hyphen is not taken for an option.
    return [f"{option}={item}" for item in items]


def arguments_for(options: Options) -> list[str]:
    """Spells keywords as options: `gpu=["sm_75", "sm_87"]` is `--gpu=sm_75,sm_87`."""
    return [word for keyword in options for word in _arguments_for(keyword, options[keyword])]


def run_program(program: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise Error(f"cannot run {program}: {error.strerror}") from error


def without_folder(messages: str, folder: Path) -> str:
    """Removes the names of temporary files, which mean nothing to the user."""
    inside = re.escape(f"{folder}/")
    messages = re.sub(rf"(?m)^(snncc|{inside}.*?): (error|warning): ", "", messages)
    return re.sub(inside, "", messages).strip()


def run_compiler(model: Path, output: Path, options: Options, scratch: Path) -> None:
    """Runs `snncc MODEL -o OUTPUT`. The files in `scratch` are not named in its messages."""
    result = run_program(
        find_compiler(), model.absolute(), f"--output={output.absolute()}", *arguments_for(options)
    )
    if result.returncode < 0:
        raise Error(f"the compiler was ended by signal {-result.returncode}\n{result.stderr}")
    if unknown := re.search(r"not expected: --([\w-]+)", result.stderr):
        keyword = unknown[1].replace("-", "_")
        raise Error(f"{keyword}= is no keyword of snncc's, and no option of its compiler")
    if result.returncode > 0:
        raise Error(without_folder(result.stderr, scratch))
    for warning in re.findall(r"(?m)^.*: warning: .*(?:\n  .*)*", result.stderr):
        warnings.warn(without_folder(warning, scratch), stacklevel=2)
