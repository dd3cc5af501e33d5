"""Seeded questions for `drivers/big_ints.sno`, each with a tab and Python's answer.

Usage: big_ints.py TOPIC
"""

import math
import random
import sys
from collections.abc import Iterator

Cases = Iterator[tuple[str, object]]

draw = random.Random(16)
LIMB = 2**32
EDGE_LIMBS = [0, 1, 2**31 - 1, 2**31, LIMB - 2, LIMB - 1]
# In limbs: where the library turns to Karatsuba, to halving a quotient, and to transforms.
KARATSUBA, HALVING, TRANSFORM = 48, 80, 1500
# A long result is compared by its remainder, since Python writes digits in quadratic time.
PRIME = 2**127 - 1


def natural(limbs: int) -> int:
    """A number of so many limbs, with runs that make carries travel and guesses fail."""
    if limbs == 0:
        return 0
    least = 1 << 32 * (limbs - 1)
    style = draw.randrange(6)
    if style == 0:
        return least * LIMB - draw.randint(1, 2)
    if style == 1:
        return least * draw.choice([1, 2**31]) + draw.randint(0, 1)
    if style == 2:
        parts = [draw.choice(EDGE_LIMBS).to_bytes(4) for _ in range(limbs)]
        return int.from_bytes(b"".join(parts)) | least
    return draw.getrandbits(32 * limbs - draw.randrange(32)) | least


def signed(limbs: int) -> int:
    return natural(limbs) * draw.choice([1, -1])


def around(*sizes: int) -> list[int]:
    return [size + step for size in sizes for step in (-1, 0, 1)]


def truncated(a: int, b: int) -> tuple[int, int]:
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient, a - quotient * b


def remainders(*numbers: int) -> str:
    return " ".join(str(n % PRIME) for n in numbers)


def small() -> Cases:
    for _ in range(3000):
        a, b = signed(draw.randrange(7)), signed(draw.randrange(5))
        yield f"ring {a} {b}", f"{a + b} {a - b} {a * b} {-a} {abs(a)} {(a > b) - (a < b)}"
        yield f"divisors {a} {b}", f"{math.gcd(a, b)} {math.lcm(a, b)} {math.isqrt(abs(a))}"
        if b:
            quotient, rest = truncated(a, b)
            yield f"divide {a} {b}", f"{quotient} {rest} {a // b} {a % b}"
        count = draw.choice([0, 1, 31, 32, 33, 64, draw.randrange(260)])
        yield f"bits {a} {count}", f"{a << count} {a >> count} {a.bit_length()}"
        yield f"power {b} {count % 40}", f"{b ** (count % 40)} {b ** (count % 40)}"


def conversions() -> Cases:
    for edge in (0, 2**31, 2**32, 2**63, 2**64):
        for n in around(edge, -edge):
            yield f"int {n}", f"{n} {n}" if -(2**63) <= n < 2**63 else "out of range"
    for _ in range(1500):
        # Halfway between two Floats, and just beside that.
        tie = (draw.getrandbits(53) * 2 + 2**53 | 1) << draw.randrange(960)
        for n in (tie + draw.randint(-1, 1), signed(draw.randrange(32))):
            yield f"float {n}", int(float(n))
    yield f"float {2**1024 - 2**970 - 1}", 2**1024 - 2**971
    yield f"float {2**1024 - 2**970}", "inf"
    yield f"float {-(2**2000)}", "-inf"


def products() -> Cases:
    sizes = [1, 2, 5, *around(KARATSUBA, 2 * KARATSUBA), 200, 700]
    pairs = [(a, b) for a in sizes for b in sizes]
    pairs += [(a, b) for a in around(TRANSFORM) for b in (KARATSUBA, TRANSFORM, 2596, 2597)]
    for a_size, b_size in [*pairs, (2048, 2048), (2048, 2049), (9000, TRANSFORM)]:
        a, b = signed(a_size), signed(b_size)
        yield f"long_product {a} {b}", remainders(a * b, a * a)
    largest = LIMB**4096 - 1
    yield f"long_product {largest} {largest}", remainders(largest**2, largest**2)


def quotients() -> Cases:
    sizes = [2, 3, *around(HALVING, HALVING + 3), 2 * HALVING, 400]
    pairs = [(a, b) for a in [0, 1, *sizes] for b in [1, *sizes]]
    for quotient_size, divisor_size in [*pairs, (3300, 3300), (100, 3300), (3300, 100)]:
        b = natural(divisor_size)
        quotient = natural(quotient_size)
        for rest in (0, b - 1, natural(divisor_size) % b):
            yield f"long_quotient {quotient * b + rest} {b}", remainders(quotient, rest)


def digits() -> Cases:
    for count in [*range(1, 40), *range(255, 285), *around(540, 1080, 2161), 40_000]:
        sparse = 10 ** (count - 1) + 10 ** draw.randrange(count) * draw.randint(0, 8)
        for n in (10**count - 1, 10**count, sparse, -draw.randrange(10**count)):
            yield f"digits {n}", f"{n} {n % PRIME} {n:x}"


def theory() -> Cases:
    for _ in range(150):
        common = natural(draw.choice([1, 2, 9, 60]))
        a, b = (signed(draw.choice([1, 3, 20, 21, 130])) * common for _ in range(2))
        yield f"divisors {a} {b}", f"{math.gcd(a, b)} {math.lcm(a, b)} {math.isqrt(abs(a))}"
        for n in around(common**2):
            yield f"divisors {n} 0", f"{n} 0 {math.isqrt(n)}"
        modulus, exponent = natural(draw.choice([1, 2, 8, 50])), natural(draw.randrange(4))
        inverse = f"Just {pow(a, -1, modulus)}" if math.gcd(a, modulus) == 1 else "Nothing"
        yield f"modular {a} {exponent} {modulus}", f"{pow(a, exponent, modulus)} {inverse}"


TOPICS = [small, conversions, products, quotients, digits, theory]

sys.set_int_max_str_digits(0)
for question, answer in next(topic for topic in TOPICS if topic.__name__ == sys.argv[1])():
    print(question, answer, sep="\t")
