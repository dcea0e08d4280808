"""Every format that a network can be exported to."""

from pathlib import Path

from neatfields.errors import InputError
from neatfields.exports.c import c_header
from neatfields.exports.python import python_module
from neatfields.files import write_whole
from neatfields.model_file import Contents
from neatfields.validation import require_extra, unknown

_SUFFIXES = {".onnx": "onnx", ".h": "c", ".py": "python"}


def export(model: Contents, path: Path, to: str | None) -> None:
    if to is None and path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot tell the format of {path}: end it in {', '.join(_SUFFIXES)}")
    to = to or _SUFFIXES[path.suffix.lower()]
    if to == "python":
        content = python_module(model).encode()
    elif to == "c":
        content = c_header(model, path.stem).encode()
    elif to == "onnx":
        require_extra("onnx", "onnx")
        from neatfields.exports.onnx import onnx_model

        content = onnx_model(model)
    else:
        raise unknown("format", to, list(_SUFFIXES.values()))
    write_whole(path, content)
