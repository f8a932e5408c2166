"""What a kernel declares, as NumPy's dtypes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = "np.dtype[Any]"
NDArray: TypeAlias = "np.ndarray[Any, Any]"

# As in <kiln/declarations.h>.
STRUCT, BOOL, SIGNED, UNSIGNED, REAL, UNION, ARRAY, POINTER, OPAQUE, HALF, BFLOAT16 = range(11)
MEMBER, IN, OUT, INOUT, VAL, SCALAR, SIZE, TABLE = range(8)

# As in python/core/launcher.c.
FORM_OTHER, FORM_NUMBER, FORM_READ, FORM_WRITTEN, FORM_PADDED = range(5)

BFLOAT16_BITS = np.dtype([("bfloat16", "u2")])  # NumPy has no such number

_LETTERS = {BOOL: "b", SIGNED: "i", UNSIGNED: "u", REAL: "f", POINTER: "u", HALF: "f"}


class Type:
    def __init__(self, description: tuple[Any, ...]) -> None:
        name, kind, size, alignment, members, element, length = description
        self.name: str = name
        self.kind: int = kind
        self.size: int = size
        self.alignment: int = alignment
        self.length: int = length
        self.element = Type(element) if element else None
        self.members: list[Field] = []
        for member in map(Field, members):
            inner = [member] if member.name else member.type.members
            for field in inner:
                field.offset += 0 if field is member else member.offset
            self.members += inner
        self.dtype = self._find_dtype()
        self.scalar = self._find_scalar()

    def _find_dtype(self) -> DType:
        if self.kind in _LETTERS:
            return np.dtype(f"{_LETTERS[self.kind]}{self.size}")
        if self.kind == BFLOAT16:
            return BFLOAT16_BITS
        if self.element:
            inner = self.element.dtype
            return np.dtype((inner.base, (self.length, *inner.shape)))
        if not self.members or any(member.bits for member in self.members):
            return np.dtype(f"V{self.size}")
        layout: Any = {
            "names": [member.name for member in self.members],
            "formats": [member.type.dtype for member in self.members],
            "offsets": [member.offset for member in self.members],
            "itemsize": self.size,
        }
        dtype: DType = np.dtype(layout)
        return dtype

    def _find_scalar(self) -> DType:
        """What a row or a vector such as float4 is made of."""
        if self.element:
            return self.element.scalar
        if self.length and self.kind == STRUCT and self.dtype.names:
            first = self.members[0].type.dtype
            if first.itemsize * self.length == self.size and all(
                member.type.dtype == first for member in self.members
            ):
                return first
        return self.dtype

    @property
    def has_padding(self) -> bool:
        return 0 < sum(member.type.size for member in self.members) < self.size

    @property
    def is_void(self) -> bool:
        return self.kind == OPAQUE and "void" in self.name

    def storage_for(self, dtype: DType) -> DType | None:
        """What an array of `dtype` must have, or be copied to. None if it cannot serve."""
        if dtype.hasobject:
            return None
        if self.is_void:
            return dtype if dtype.isnative else dtype.newbyteorder("=")
        wanted = [self.dtype.base, self.scalar]
        if self.scalar.kind == "f" and self.scalar.itemsize > 2 and self.length == 2:
            wanted.append(np.dtype(f"c{2 * self.scalar.itemsize}"))
        is_text = [word for word in self.name.split() if word != "const"] == ["char"]
        if dtype.itemsize == 1 and dtype.kind in "iuS" and is_text:
            return dtype
        if self.kind == POINTER and dtype == np.intp:
            return dtype
        if dtype.name == "bfloat16" and self.scalar == BFLOAT16_BITS:
            return dtype
        return next((option for option in wanted if _hold_the_same(dtype, option)), None)


def _hold_the_same(given: DType, wanted: DType) -> bool:
    """Whether they differ at most in byte order and padding."""
    if given == wanted:
        return True
    if given.names or wanted.names:
        return given.names == wanted.names and all(
            _hold_the_same(given[name], wanted[name]) for name in wanted.names or ()
        )
    if given.shape or wanted.shape:
        return given.shape == wanted.shape and _hold_the_same(given.base, wanted.base)
    return given.kind == wanted.kind and given.itemsize == wanted.itemsize


class Field:
    """An argument, a parameter, a variable or a member."""

    def __init__(self, description: tuple[Any, ...]) -> None:
        self.name: str = description[0]
        self.type = Type(description[1])
        self.role: int = description[2]
        self.offset: int = description[3]
        self.bits: int = description[4]
        self.is_pointer = IN <= self.role <= INOUT
        self.is_written = self.role in (OUT, INOUT)

    def spell_type(self) -> str:
        is_const = self.role == IN and "const" not in self.type.name
        return f"{'const ' * is_const}{self.type.name}{' *' * self.is_pointer}"

    def __str__(self) -> str:
        return f"{self.spell_type()}{' ' * (not self.is_pointer)}{self.name}"

    def slot(self, name: str) -> tuple[Any, ...]:
        """What the extension needs to take a value that is plainly right."""
        kind = self.type.kind
        if self.is_pointer:
            form = FORM_WRITTEN if self.is_written else FORM_READ
            form = FORM_PADDED if self.is_written and self.type.has_padding else form
        else:
            form = FORM_NUMBER if BOOL <= kind <= REAL else FORM_OTHER
        sizes = (
            max(self.type.size // max(self.type.scalar.itemsize, 1), 1),
            max(self.type.alignment, 1),
        )
        return name, self.type.dtype, self.type.scalar, form, kind == REAL, self.type.size, *sizes
