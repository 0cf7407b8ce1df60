import math

import plyforge as pf

FULL = (1 << 64) - 1
MASKS = [1 << 63, 5, FULL]


def case_values_widen(g):
    points = [0] * 3
    points[0] += 0.5 * g.k
    best = -math.inf
    for score in g.scores:
        best = max(best, score)
    g.a = best
    return points, best, 1 if g.turn else 0.5, {0: 1, 1: 3.5}[g.turn]


def case_narrow_fields_are_integers(g):
    worth = [cell for cell in g.row]  # noqa: C416
    worth[0] *= 100
    scores = [g.scores[0], g.scores[1]]
    scores[0] *= scores[0]
    return worth, scores, (g.row.copy() * g.row.copy()).sum(), g.scores + g.scores


def case_mixed_signs(g):
    bits = g.bits
    return bits & 15 if g.k else -1, bits // -3, bits % -7, -bits, ~bits, bits - g.masks[0], bits | -2, bits ^ g.a


def case_mixed_comparisons(g):
    return g.bits > -1, g.bits == -1, (g.bits | FULL) == -1, g.a < g.bits, min(g.bits, g.a), max(g.bits, g.masks[0])


def case_bitboards(g):
    g.masks[1] = g.bits << 9 | g.bits >> 7 & ~FULL
    g.masks[0] ^= 1 << 63 - g.k
    return g.bits & -g.bits, g.bits << 8 >> 8, (g.bits * 0x9E3779B97F4A7C15 & FULL) >> 58, MASKS[g.k % 3] & g.bits


def case_bit_counts(g):
    return g.bits.bit_count(), g.a.bit_length(), (1 << g.k).bit_length(), bin(g.a).count("1"), pf.popcount(~g.bits)


def case_wide_division(g):
    return (g.bits * 6364136223 + 1) % 2**64, (g.bits * g.a) % 1000003, (g.bits << 3) // (g.k + 9), g.bits / 3


def case_booleans(g):
    flag = g.a > 0
    return flag + flag, -flag, flag & (g.b > 0), flag | 2, flag * 2.5, float(flag), flag and g.k, g.k or flag, +flag


def case_inverted_boolean(g):
    return ~(g.a > 0)


def case_false_is_not_zero(g):
    found = False if g.turn else g.k
    return found is False, found


def case_powers(g):
    return 2**-g.k, 2**g.k, (-3) ** g.k, g.a**3, g.k**0.5, 1.5**g.k, 10 ** (g.k - 4), 2**63 + g.k


def case_modular_powers(g):
    return pow(g.a, g.k, 1000003), pow(g.bits, 5, 2**61 - 1), pow(g.k + 1, -1, 11), pow(g.k, 2)


def case_division_rounds_down(g):
    return g.a // g.b, g.a % g.b, divmod(g.a, 7), g.a // 4, g.a % 8, g.a / g.b, g.a // 2.5, g.a % -0.75


def case_rounding(g):
    x = g.a / 8
    return round(x), round(x, 1), round(g.a / 1000, 2), round(g.a, -1), int(x), math.floor(x), math.ceil(x), abs(x)


def case_math(g):
    whole = math.gcd(g.a, g.b), math.lcm(g.k, 6), math.isqrt(abs(g.a)), math.comb(g.k, 3), math.factorial(g.k)
    return whole, math.sqrt(g.k), math.tanh(g.a / 9), math.exp(-g.k), math.log(g.k + 1, 2), math.copysign(1, g.a)


def case_domain_errors(g):
    return math.sqrt(g.a), math.log(g.k)


def case_sums_of_floats(g):
    return sum(cell / 10 for cell in g.row), sum([0.1] * g.k), sum([1, 0.1, g.k, 0.7]), float("inf") > g.a


def case_shifts(g):
    return g.a >> g.k, g.a << g.k, g.bits >> 60 + g.k, g.a >> 60 + g.k, 1 << g.b % 64, g.k >> g.a % 5 - 1
