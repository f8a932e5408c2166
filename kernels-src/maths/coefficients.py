"""Writes coefficients.h, and each fit's error to stderr. It needs mpmath.

python3 kernels-src/maths/coefficients.py >kernels-src/maths/coefficients.h
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore[import]

mp.prec = 400

Real = Any  # mpmath has no types
Function = Callable[[Real], Real]

NODES = 160
REWEIGHTINGS = 15
LONGEST_CHAIN = 7  # of dependent steps in a polynomial that is not split


@dataclass(frozen=True)
class Format:
    type: str
    suffix: str
    bits: int

    def round(self, value: Real) -> Real:
        with mp.workprec(self.bits):
            return +value

    def literal(self, value: Real) -> str:
        digits, exponent = float(value).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}{self.suffix}"

    def choose(self, for_float: Real, for_double: Real) -> Real:
        return for_float if self.suffix else for_double


FLOAT = Format("float", "f", 24)
DOUBLE = Format("double", "", 53)


@dataclass(frozen=True)
class Fit:
    """A polynomial for `target` on `interval`, whose error counts `weight` times in the result."""

    name: str
    formula: str
    terms: int
    interval: tuple[Real, Real]
    target: Function
    weight: Function


def evaluate(coefficients: list[Real], x: Real) -> Real:
    return mp.polyval(coefficients[::-1], x)


def least_squares(moments: list[Real], products: list[Real], fixed: list[Real]) -> list[Real]:
    """Solves the normal equations for the coefficients that follow the `fixed` ones."""
    free = range(len(fixed), len(products))
    left = mp.matrix([[moments[i + j] for j in free] for i in free])
    right = [products[i] - mp.fdot(fixed, moments[i : i + len(fixed)]) for i in free]
    return fixed + list(mp.lu_solve(left, right))


def solve(fit: Fit, form: Format) -> tuple[list[Real], Real]:
    """Lawson's method brings least squares near to the least worst error. The coefficients are
    then rounded one at a time, so that the later ones make up for the earlier."""
    low, high = map(mp.mpf, fit.interval)
    xs = [low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * NODES)) ** 2 for i in range(NODES)]
    ys = [fit.target(x) for x in xs]
    weights = [abs(fit.weight(x)) for x in xs]
    powers = [[x**k for x in xs] for k in range(2 * fit.terms - 1)]

    def errors(coefficients: list[Real]) -> list[Real]:
        return [w * abs(evaluate(coefficients, x) - y) for x, y, w in zip(xs, ys, weights)]

    emphasis = [w * w for w in weights]
    for _ in range(REWEIGHTINGS):
        moments = [mp.fdot(emphasis, row) for row in powers]
        weighted = [e * y for e, y in zip(emphasis, ys)]
        products = [mp.fdot(weighted, row) for row in powers[: fit.terms]]
        misses = errors(least_squares(moments, products, []))
        worst = max(misses)
        emphasis = [e * (miss / worst + 0.2) for e, miss in zip(emphasis, misses)]
    rounded: list[Real] = []
    for i in range(fit.terms):
        rounded.append(form.round(least_squares(moments, products, rounded)[i]))
    return rounded, max(errors(rounded))


def polynomial(name: str, formula: str, coefficients: list[Real], form: Format) -> str:
    """Horner's rule. A long one runs its small terms as two chains, which shortens the wait."""
    real, fma = form.type, "fma" + form.suffix
    terms = [form.literal(c) for c in coefficients]
    if len(terms) - 1 <= LONGEST_CHAIN:
        lines = [f"{real} p = {terms.pop()};"]
    else:
        large = len(terms) // (2 if len(terms) > 20 else 3)
        even, odd = terms[large::2], terms[large + 1 :: 2]
        lines = [f"const {real} xx = x * x;", f"{real} p = {even.pop()}, q = {odd.pop()};"]
        lines += [f"p = {fma}(p, xx, {term});" for term in reversed(even)]
        lines += [f"q = {fma}(q, xx, {term});" for term in reversed(odd)]
        lines += [f"p = {fma}(q, x, p);"]
        terms = terms[:large]
    lines += [f"p = {fma}(p, x, {term});" for term in reversed(terms[1:])]
    lines += [f"return {fma}(p, x, {terms[0]});"]
    body = "".join(f"    {line}\n" for line in lines)
    head = f"static inline {real} kiln_{name}_poly{form.suffix}_({real} x)"
    return f"/* {formula} */\n{head}\n{{\n{body}}}\n"


def exponentials(form: Format) -> list[Fit]:
    half = mp.ln2 / 2 * 1.001

    def tail(r: Real) -> Real:
        return (mp.expm1(r) - r) / r**2

    def share_of_exp(r: Real) -> Real:
        return r * r / mp.exp(r)

    return [
        Fit("exp", "(exp(x) - 1 - x) / x^2", form.choose(5, 10), (-half, half), tail, share_of_exp),
        Fit("expm1", "The same, for an error that is small beside exp(x) - 1.", form.choose(6, 11),
            (-half, half), tail, lambda r: r * r / mp.expm1(r)),
        Fit("exp2", "(2^x - 1) / x", form.choose(6, 11), (-0.5, 0.5),
            lambda r: (2**r - 1) / r, lambda r: r / 2**r),
        Fit("cosh", "(cosh(r) - 1) / x, where x = r^2", form.choose(3, 5), (0, half**2),
            lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, lambda z: z),
        Fit("sinh", "(sinh(r) / r - 1) / x, where x = r^2", form.choose(3, 5), (0, half**2),
            lambda z: (mp.sinh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, lambda z: z),
    ]  # fmt: skip


def logarithms(form: Format) -> list[Fit]:
    def atanh_tail(z: Real) -> Real:
        return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z

    def tail(f: Real) -> Real:
        return (mp.log1p(f) - f) / f**2

    def share(f: Real) -> Real:
        return f * f / mp.log1p(f)

    def in_base(base: int) -> Fit:
        first = form.round(1 / mp.log(base))
        return Fit(f"log{base}", f"log{base}(1 + x) / x - kiln_log{base}_ef_", 9, around_one,
                   lambda f: mp.log(1 + f, base) / f - first,
                   lambda f: f / mp.log(1 + f, base))  # fmt: skip

    around_one = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    squares = (0, (3 - mp.sqrt(8)) ** 2)
    two_thirds = form.round(mp.mpf(2) / 3)
    power = Fit("pow", "(2 atanh(s) / s - 2) / x - 2 / 3 as it is rounded, where x = s^2",
                form.choose(4, 9), squares, lambda z: atanh_tail(z) - two_thirds,
                lambda z: z / 2)  # fmt: skip
    if form == DOUBLE:
        return [
            Fit("log", "(2 atanh(s) / s - 2) / x, where x = s^2", 7, squares, atanh_tail,
                lambda z: z / 2),
            Fit("log1p", "The same, up to s = 1 / 5.", 8, (0, 0.04), atanh_tail, lambda z: z / 2),
            power,
        ]  # fmt: skip
    return [
        Fit("log", "(log(1 + x) - x) / x^2", 8, around_one, tail, share),
        Fit("log1p", "The same, from -1 / 4 to 1 / 2.", 9, (-0.25, 0.5), tail, share),
        in_base(2),
        in_base(10),
        power,
    ]


def tan_denominator(form: Format) -> list[Real]:
    """Of a convergent of Lambert's continued fraction, in r^2."""
    older, newer = [mp.mpf(1)], [mp.mpf(1)]
    for k in range(1, form.choose(5, 9)):
        scaled = [(2 * k + 1) * c for c in newer] + [0]
        shifted = [0, *older] + [0]
        older, newer = newer, [a - b for a, b in zip(scaled, shifted)][: len(older) + 1]
    return [form.round(c / newer[0]) for c in newer]


def angles(form: Format) -> list[Fit]:
    def odd(name: str, terms: int, end: Real, function: Function) -> Fit:
        return Fit(name, f"({name}(r) / r - 1) / x, where x = r^2", terms, (0, end**2),
                   lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
                   lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)))  # fmt: skip

    def leaning_atan(r: Real) -> Real:
        """Programs take 4 atan(1) for pi, and a float's fit must lean for that to be so."""
        return mp.atan(r) + form.choose(0.5, 0) * (form.round(mp.pi / 4) - mp.pi / 4) * r**15

    # The multiple of pi that is taken from a large argument is not always the nearest.
    excess = form.choose(0.02, 1e-5)
    below = tan_denominator(form)
    return [
        odd("sin", form.choose(5, 8), mp.pi / 2 + excess, mp.sin),
        Fit("tan", "(tan(r) / r * (1 + x * kiln_tan_below_poly) - 1) / x, where x = r^2",
            form.choose(2, 4), (0, (mp.pi / 4 + excess / 2) ** 2),
            lambda z: (mp.tan(mp.sqrt(z)) / mp.sqrt(z) * evaluate(below, z) - 1) / z, lambda z: z),
        odd("asin", form.choose(5, 12), mp.mpf(0.5), mp.asin),
        odd("atan", form.choose(9, 20), mp.mpf(1), leaning_atan),
    ]  # fmt: skip


def error_functions(form: Format) -> list[Fit]:
    pivot = form.choose(2, 3)

    def scaled_erfc(q: Real) -> Real:
        a = pivot * (1 + q) / (1 - q)
        return mp.erfc(a) * mp.exp(a * a) * (1.625 * a + 0.9375) - 1

    last = form.choose(10.125, 27.25)
    return [
        Fit("erf", "erf(a) / a - 1, where x = a^2", form.choose(7, 12), (0, 1),
            lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: 1),
        Fit("erf_far", "log2(erfc(1 + x))", form.choose(7, 18), (0, form.choose(3, 5)),
            lambda x: mp.log(mp.erfc(1 + x), 2),
            lambda x: mp.erfc(1 + x) * mp.ln2 + mp.ldexp(1, -form.bits)),
        Fit("erfc",
            f"erfc(a) exp(a^2) (1.625 a + 0.9375) - 1, where x = (a - {pivot}) / (a + {pivot})",
            form.choose(11, 24), (-1, mp.mpf(last - pivot) / (last + pivot)), scaled_erfc,
            lambda q: 1),
    ]  # fmt: skip


def constants(form: Format) -> list[str]:
    def constant(name: str, value: Real) -> str:
        literal = form.literal(form.round(value))
        return f"static const {form.type} kiln_{name}{form.suffix}_ = {literal};\n"

    def in_parts(name: str, value: Real, first: Real, count: int = 2) -> list[str]:
        parts = [first]
        while len(parts) < count:
            parts.append(form.round(value - sum(parts)))
        names = ["", "_low", "_lowest"]
        return [constant(name + end, part) for end, part in zip(names, parts)]

    def rounded(name: str, value: Real, count: int = 2) -> list[str]:
        return in_parts(name, value, form.round(value), count)

    def cut(name: str, value: Real, places: int) -> list[str]:
        return in_parts(name, value, mp.ldexp(mp.floor(mp.ldexp(value, places)), -places))

    def miss(factor: Real) -> Real:
        return abs(form.round(mp.pi / 2 / factor) * factor - mp.pi / 2)

    factor = min((1 + mp.ldexp(i, 1 - form.bits) + mp.ldexp(i, -12) for i in range(2000)), key=miss)
    wide = form == DOUBLE
    return [
        "/* A constant with a `low` is the sum of its parts. */\n" + "".join([
            *rounded("ln2", mp.ln2),
            *rounded("log2_e", 1 / mp.ln2, 1 + wide),
            *rounded("log10_e", 1 / mp.ln10, 1 + wide),
            *rounded("pi", mp.pi, 3),
            constant("inverse_pi", 1 / mp.pi),
        ]),
        "/* A first part times any exponent is exact, and a second part is positive. */\n"
        + "".join(cut("short_ln2", mp.ln2, form.choose(16, 42))
                  + cut("short_log10_2", mp.log10(2), form.choose(16, 42))),
        "/* Their product is much nearer to pi / 2 than any one number is. */\n"
        + constant("right_angle_a", factor) + constant("right_angle_b", mp.pi / 2 / factor),
    ]  # fmt: skip


def inverse_pi_table() -> str:
    words = 20
    with mp.workprec(64 * words + 64):
        bits = int(mp.floor(mp.ldexp(1 / mp.pi, 64 * (words - 1))))
    items = [f"0x{bits >> 64 * (words - 1 - i) & 2**64 - 1:016x}," for i in range(words)]
    rows = "".join(f"    {' '.join(items[i : i + 4])}\n" for i in range(0, words, 4))
    return (
        "/* 1 / pi, with the point after the first word. */\n"
        f"static const uint64_t kiln_inverse_pi_bits_[] = {{\n{rows}}};\n"
    )


def main() -> None:
    guard = "KILN_MATHS_COEFFICIENTS_H"
    parts = [f"/* Written by coefficients.py: do not edit. */\n#ifndef {guard}\n#define {guard}\n"]
    for form in FLOAT, DOUBLE:
        parts += constants(form)
        for fit in exponentials(form) + logarithms(form) + angles(form) + error_functions(form):
            coefficients, error = solve(fit, form)
            units = float(mp.ldexp(error, form.bits))
            print(f"{fit.name}{form.suffix}: {units:.3g} * 2^-{form.bits}", file=sys.stderr)
            parts.append(polynomial(fit.name, fit.formula, coefficients, form))
        formula = "(The denominator of a convergent of tan(r), less 1) / x, where x = r^2"
        parts.append(polynomial("tan_below", formula, tan_denominator(form)[1:], form))
    print(*parts, inverse_pi_table(), "#endif", sep="\n")


if __name__ == "__main__":
    main()
