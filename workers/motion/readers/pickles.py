"""Pickles of NumPy arrays, as AIST++ ships them.

The pickle is never loaded. Its instructions are read as a description of lists, dictionaries and calls;
no call is made, and those that describe numeric arrays are turned into arrays here.
"""

import pickletools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.readers.arrays import captures_from_arrays
from workers.types import Progress

AIST_FPS = 60.0
FRONT_CAMERA = 0
NUMERIC_TYPE = re.compile(r"[fiub]\d")
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
LITERAL = re.compile(r"(SHORT_)?(BIN)?(INT|LONG|FLOAT|STRING|BYTES|BYTEARRAY|UNICODE)\d?")
LITERALS = {opcode.name for opcode in pickletools.opcodes if LITERAL.fullmatch(opcode.name)}


@dataclass
class Call:
    """A call that the pickle asks for, by the function's bare name."""

    name: str
    arguments: list[Any]
    state: Any = None
    items: dict[str, Any] = field(default_factory=dict)


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    try:
        arrays = _arrays(_describe(path.read_bytes()))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The pickle is damaged or holds more than arrays ({str(error)[:80]}); save the points as .npy."
        ) from error
    points = arrays.get("keypoints3d_optim", arrays.get("keypoints3d"))
    if points is not None and points.shape[1:] == (17, 3):
        return [Capture(points, scheme="COCO-17", fps=AIST_FPS, up_axis="y", units="cm", zeros_are_real=True)]
    views = arrays.get("keypoints2d")
    if views is not None and len(views.shape) == 4 and len(views) and views.shape[2:] == (17, 3):
        points, scores = views[FRONT_CAMERA, ..., :2], views[FRONT_CAMERA, ..., 2]
        note = f"Took the front camera of {len(views)}."
        return [
            Capture(points, scores, scheme="COCO-17", fps=AIST_FPS, up_axis="-y", units="px", notes=(note,))
        ]
    if "smpl_poses" in arrays:
        raise InputError("The file holds SMPL rotations, not positions; use the keypoints3d files of AIST++.")
    return captures_from_arrays(arrays, corrections)


def _describe(data: bytes) -> Any:
    """Follow the pickle's stack machine, with lists for tuples and a `Call` for every object."""
    stack: list[Any] = []
    outer_stacks: list[list[Any]] = []
    memo: dict[Any, Any] = {}
    for count, (opcode, argument, _) in enumerate(pickletools.genops(data)):
        limits.check_limit(count, limits.PICKLE_INSTRUCTIONS, "pickled values or more")
        match name := opcode.name:
            case "MEMOIZE":
                memo[len(memo)] = stack[-1]
            case _ if name in LITERALS:
                stack.append(argument)
            case _ if name in CONSTANTS:
                stack.append(CONSTANTS[name])
            case "PUT" | "BINPUT" | "LONG_BINPUT":
                memo[argument] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "MARK":
                outer_stacks.append(stack)
                stack = []
            case "TUPLE" | "LIST" | "DICT" | "APPENDS" | "SETITEMS":
                items, stack = stack, outer_stacks.pop()
                if name in ("TUPLE", "LIST", "DICT"):
                    stack.append({} if name == "DICT" else [])
                _extend(stack[-1], items)
            case "APPEND" | "SETITEM":
                items = _pop(stack, 1 if name == "APPEND" else 2)
                _extend(stack[-1], items)
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(_pop(stack, int(name[-1])))
            case "EMPTY_TUPLE" | "EMPTY_LIST" | "EMPTY_DICT":
                stack.append({} if name == "EMPTY_DICT" else [])
            case "GLOBAL":
                stack.append(str(argument).split()[-1])
            case "STACK_GLOBAL":
                stack.append(_pop(stack, 2)[1])
            case "REDUCE" | "NEWOBJ":
                stack.append(Call(*_pop(stack, 2)))
            case "BUILD":
                stack[-1].state = stack.pop()
            case "PROTO" | "FRAME" | "READONLY_BUFFER" | "STOP":
                pass
            case _:
                raise ValueError(f"it uses {name}")
    return stack.pop()


def _pop(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]


def _extend(container: Any, items: list[Any]) -> None:
    if isinstance(container, list):
        container.extend(items)
        return
    entries = container.items if isinstance(container, Call) else container  # an OrderedDict is a call
    for key, value in zip(items[::2], items[1::2], strict=True):
        if isinstance(key, str | int):
            entries[str(key)] = value


def _arrays(content: Any) -> dict[str, np.ndarray]:
    """The arrays and numbers at the top level, by key or position. A list of single poses is one array."""
    if isinstance(content, list):
        listed = _arrays({str(number): item for number, item in enumerate(content, 1)})
        are_poses = listed and all(array.ndim == 2 and array.shape[1] <= 5 for array in listed.values())
        return {"": np.stack(list(listed.values()))} if are_poses else listed
    entries = (content.items or {"": content}) if isinstance(content, Call) else content
    arrays, size = {}, 0
    for key, value in entries.items():
        if (array := _array(value)) is not None:
            size += array.nbytes
            limits.check_limit(size, limits.MOTION_BYTES, "bytes once unpacked")
            arrays[key] = array
    return arrays


def _array(value: Any) -> np.ndarray | None:
    match value:
        case int() | float():
            return np.array(float(value))
        case Call("_reconstruct", state=[_, shape, dtype, is_fortran, data]):
            order: Any = "F" if is_fortran else "C"
        case Call("_frombuffer", [data, dtype, shape, order]):
            pass
        case Call("scalar", [dtype, data]):
            shape, order = [], "C"
        case _:
            return None
    match dtype:
        case Call("dtype", [str(code), *_], [_, "<" | ">" | "|" as endian, *_]) if NUMERIC_TYPE.fullmatch(
            code
        ):
            return np.frombuffer(_bytes(data), endian + code).reshape(shape, order=order)
    return None


def _bytes(data: Any) -> bytes:
    """Protocols 0 to 2 spell bytes as Latin-1 text."""
    match data:
        case Call("encode", [str(text), _]) | str(text):
            return text.encode("latin-1")
    return data
