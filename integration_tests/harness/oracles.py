"""The two forecasters of docs/detection.md, in plain Python with exact logarithms."""

import math
from statistics import median


def follow_counts(counts):
    """For daily counts: what is typical of each, with the room below and above it in logarithms."""
    opening = [count for count in counts[:14] if count]
    base = sorted(opening)[len(opening) // 2]
    offsets, seen, weekday_noise = [0.0] * 7, [0] * 7, [1.0] * 7
    for day in range(7):
        if own := [count for count in counts[day:14:7] if count]:
            nearest = min(own) if min(own) >= base else max(own) if max(own) <= base else base
            offsets[day], seen[day] = math.log(nearest / base), 1
    fast = slow = surprise = taught = since = streak = 0
    fast_miss, slow_miss, noise, lately, outage = 0.1, 0.1, 0.2, 0.2, None
    for position, count in enumerate(counts):
        day = position % 7
        outage = outage if outage and position <= outage["until"] else None
        level = slow + (fast - slow) / (1 + ((fast_miss + 0.001) / (slow_miss + 0.001)) ** 2.8)
        usual = (0.54 * noise + 0.46 * lately) * (0.8 + 0.2 * weekday_noise[day])
        counting = max(0.066 / base / math.exp(level + offsets[day]), 0.0005)
        spread = math.sqrt((0.05 * (usual / 0.05) ** 0.92) ** 2 + counting)
        below = 4.37 * spread + 0.32 * max(-surprise, 0)
        above = 3.19 * spread + 0.32 * max(surprise, 0) + 0.62 * max(slow - level, 0)
        above += 0.18 * min(max(offsets) - offsets[day], 1)
        sunk = max(outage["level"] - level, 0) if outage else 0
        yield base * math.exp(level + sunk + offsets[day]), below + sunk, above - sunk
        if not count:
            continue
        plain = math.log(count / base) - offsets[day]
        error = plain - level
        if outage and plain > min(outage["way_back"], outage["depth"] + 0.405):
            outage = None
        if not outage and error <= min(-0.2877, -below):
            way_back = level + 0.8 * max(error, -0.693)
            outage = {"until": position + 6, "way_back": way_back, "depth": plain, "level": level}
        surprise = _clipped(error, 5.2 * spread)
        streak = 0 if surprise == error or streak * error < 0 else streak + math.copysign(1, error)
        taught, since, seen[day], value = taught + 1, since + 1, seen[day] + 1, level + surprise
        fast_miss += max(1 / (taught + 1), 0.06) * (abs(value - fast) - fast_miss)
        slow_miss += max(1 / (taught + 1), 0.06) * (abs(value - slow) - slow_miss)
        fast += 0.67 * (value - fast)
        slow += max(1 / (since + 1), 0.15) * (value - slow)
        if abs(streak) < 2:
            offsets[day] += max(1 / (seen[day] + 1), 0.23) * surprise if seen[day] > 1 else error
        grain = max(noise, 0.005)
        miss = min(abs(error), 6.6 * grain)
        noise += max(1 / (taught + 0.2), 0.034) * (miss - noise)
        lately += 0.29 * (miss - lately)
        weekday_noise[day] += 0.21 * (miss / grain - weekday_noise[day])
        if abs(streak) >= 10:
            fast, slow, surprise, since, streak, outage = plain, plain, 0, 0, 0, None


def follow_values(values, counting=0, grain=0):
    """For daily values with none unknown among the first 14: each later one's centre and spread.
    `counting` is the variance that the size of its sample adds."""
    level = median(values[:14])
    offsets = [median([*values[day:14:7], level]) - level for day in range(7)]
    noise = 2 * median(abs(value - level - offsets[at % 7]) for at, value in enumerate(values[:14]))
    weekday_noise, seen, weeks, taught, streak = [noise] * 7, [2] * 7, [0] * 7, 7, 0
    for position, value in enumerate(values[14:]):
        day = position % 7
        spread = math.sqrt((0.75 * noise + 0.25 * weekday_noise[day]) ** 2 + counting)
        yield level + offsets[day], spread
        if value is None:
            continue
        error, reach = value - level - offsets[day], 5 * spread + grain
        side = (error > reach) - (error < -reach)
        streak = side + streak * (streak * side > 0)
        weeks[day] = side + weeks[day] * (weeks[day] * side > 0)
        if abs(streak) >= 14:
            level, streak, weeks[day] = level + error, 0, 0
        elif abs(weeks[day]) >= 4 and abs(streak) < 7:
            offsets[day], weeks[day] = offsets[day] + error, 0
        elif abs(streak) < 2:
            is_fault = abs(error) > 10 * spread + grain
            error, taught, seen[day] = (
                0 if is_fault else _clipped(error, reach),
                taught + 1,
                seen[day] + 1,
            )
            miss = 2 * spread if is_fault else abs(error)
            noise += max(1 / taught, 0.05) * (miss - noise)
            weekday_noise[day] += 0.3 * (miss - weekday_noise[day])
            level += 0.17 * error
            offsets[day] += max(1 / seen[day], 0.16) * error


def _clipped(error, reach):
    return max(-reach, min(reach, error))


def lowest_normal(counts):
    """The lower warning bound on the last of some daily counts."""
    typical, below, _ = list(follow_counts(counts))[-1]
    return typical * min(math.exp(-below), 0.9)
