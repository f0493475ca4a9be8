{# The findings on a `verdict` of `volume`: its own, if it is flagged, and those on its slices. `about` has the `rule`,
   the `span` (none for a table that is counted whole), the time `column` and the `segments`. #}
{% macro _volume_findings(verdict, about) %}
    {% set rule, is_flagged, found = about.rule, verdict.level in ["warn", "fail"], [] %}
    {% set bucket = tidegauge._named_bucket(about.span.grid, verdict.bucket) if about.span
        else {"start": tidegauge._stamp(verdict.wall // 1), "when": ""} %}
    {% set clauses, slices = [], [] %}
    {% for one in verdict.get("slices", []) %}
        {% do slices.append(dict(
            one, size=(one.amount - one.get("expected", 0)) | abs, **tidegauge._slice_names(one, about)
        )) %}
    {% endfor %}
    {% for one in tidegauge._largest_first(slices, "size") %}
        {% if is_flagged and one.reason in ["hours", "segment"] %}
            {% do clauses.append(
                " " ~ (tidegauge._amount_name(one.amount, rule) if one.amount else "None")
                    ~ (one.hours or " with " ~ one.label)
                ~ ", where " ~ tidegauge._amount_name(one.expected, rule) ~ " were expected."
            ) %}
        {% else %}
            {% do found.append({
                "level": "warn", "reason": one.reason, "slice": one.label, "slice_column": one.column,
                "slice_value": one.text,
                "hours": [one.first_hour, one.last_hour + 1] if one.reason == "hours" else none, "observed": one.amount,
                "expected": one.get("expected"), "sentence": tidegauge._slice_sentence(one, bucket, about)
            }) %}
        {% endif %}
    {% endfor %}
    {% if is_flagged %}
        {% set cause = verdict.get("cause") %}
        {% set is_odd_load = cause == "load" and not rule.warn and verdict.reason in ["too_few", "too_many"] %}
        {% set is_short_by_pause = verdict.state == "stalled" and cause != "total" and verdict.reason == "too_few" %}
        {% set reason = "odd_load" if is_odd_load
            else "no_load" if is_short_by_pause or verdict.reason == "stalled"
            else verdict.reason %}
        {% set own = {"level": verdict.level, "reason": reason, "observed": verdict.observed} %}
        {% do own.update(may_be_late=reason == "too_few" and verdict.get("may_be_late")) %}
        {% for name in tidegauge._bound_names() %} {% do own.update({name: verdict[name]}) %} {% endfor %}
        {% do found.insert(
            0, dict(own, sentence=tidegauge._total_sentence(verdict, reason, bucket.when, about) ~ clauses[:3] | join)
        ) %}
    {% endif %}
    {% for one in found %}
        {% set observed, expected = one.observed, one.expected %}
        {% do one.update(
            series=verdict.series, bucket_start=bucket.start, size=((observed or 0) - (expected or 0)) | abs,
            observed=observed | round | int if observed is not none and not rule.summed else observed,
            score=none if observed is none or expected is none else (observed / expected - 1) | abs | float | round(9)
                if expected > 0
                else 0 if observed == expected else none
        ) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# A count as a sentence gives it: whole, or for a small sum to two places. #}
{% macro _amount_name(amount, rule) %}
    {% do return(
        tidegauge._number_name(amount | float | round(2)) if rule.summed and amount | abs < 1000
            else tidegauge._thousands(((amount + 0.5) // 1) | int)
    ) %}
{% endmacro %}


{# "1 row", "1,200 rows" or "60.5 sold". #}
{% macro _amount_of(amount, rule) %}
    {% do return(
        tidegauge._number_name(amount) ~ " " ~ rule.noun if rule.summed
            else tidegauge._counted(amount | round | int, "row")
    ) %}
{% endmacro %}


{% macro _total_sentence(verdict, reason, when, about) %}
    {% set rule, span, observed, expected = about.rule, about.span, verdict.observed, verdict.expected %}
    {% if reason == "unknown" %}
        {% do return("an unknown " ~ rule.noun ~ when ~ ": one of its values is NaN or infinite.") %}
    {% endif %}
    {% set share = verdict.get("share", 1) %}
    {% set seen = tidegauge._amount_of(observed, rule) ~ (" so far" if share < 1 else "") ~ when %}
    {% if reason == "empty_table" %}
        {% do return(
            seen ~ (
                "; the table is empty." if not span
                    else "; none in the " ~ span.look_back ~ " " ~ span.periods.name
                        ~ "s before either. The table is empty or stale, or " ~ about.column.name
                        ~ " is NULL or in the future."
            )
        ) %}
    {% elif reason in ["min_rows", "max_rows"] %}
        {% do return(
            seen ~ (", under " if reason == "min_rows" else ", over ") ~ reason ~ " ("
                ~ tidegauge._thousands(rule[reason]) ~ ")."
        ) %}
    {% elif reason == "unfitted" %}
        {% do return(seen ~ ", but no baseline has been fitted. Run `tidegauge refit`.") %}
    {% elif reason == "no_load" %}
        {% do return(
            seen ~ ", and none added for " ~ tidegauge._seconds_name(verdict.paused) ~ "; it usually grows every "
                ~ tidegauge._seconds_name(verdict.cadence) ~ "."
        ) %}
    {% elif reason == "odd_load" %}
        {% do return(
            seen ~ ": " ~ tidegauge._amount_name((observed - verdict.base) | abs, {"summed": none})
                ~ (" added in " if observed > verdict.base else " removed in ") ~ tidegauge._seconds_name(verdict.took)
                ~ ", where it usually grows by " ~ tidegauge._amount_name(expected - verdict.base, {"summed": none})
                ~ "."
        ) %}
    {% endif %}

    {# A count at a bound is flagged, so whole numbers are normal from the next one in. #}
    {% set low, high = verdict.warn_low, verdict.warn_high %}
    {% set lowest = low if low is none or rule.summed else low // 1 + 1 %}
    {% set highest = high if high is none or rule.summed else 0 - (0 - high) // 1 - 1 %}
    {% set normal = "up to " ~ tidegauge._amount_name(highest, rule) if low is none and high is not none
        else tidegauge._amount_name(lowest, rule) ~ " or more" if high is none and (low or 0) > 0
        else tidegauge._amount_name(lowest, rule) ~ " to " ~ tidegauge._amount_name(highest, rule)
        if high is not none and lowest <= highest else none %}
    {% set off = "; " ~ tidegauge._percent((observed / expected - 1) | abs)
        ~ (" low" if observed < expected else " high")
        if (expected or 0) > 0 else "" %}
    {% do return(
        seen ~ (", expected " ~ tidegauge._amount_name(expected, rule) if expected is not none else "")
            ~ (
                " by now (about " ~ tidegauge._percent(share) ~ " of " ~ ("an " if span.hourly else "a ")
                    ~ span.grid.name
                    ~ "'s rows have usually arrived)" if share < 1 else " (normal: " ~ normal ~ ")" if normal else ""
            ) ~ off ~ "."
    ) %}
{% endmacro %}


{# What a slice is called: a segment's `column`, its value as `text`, and their `label`; or the `hours`, as in " after
   16:00". #}
{% macro _slice_names(slice, about) %}
    {% if "segment" in slice %}
        {% set column, text = about.segments[slice.segment].name, slice.value[1:] if slice.value else none %}
        {% do return({
            "column": column, "text": text, "label": column ~ " = " ~ ("NULL" if text is none else text), "hours": ""
        }) %}
    {% elif slice.reason == "shifted" %}
        {% do return({"column": none, "text": none, "label": none, "hours": ""}) %}
    {% endif %}
    {% set shift = about.span.grid.shift %}
    {% set opens = tidegauge._stamp(slice.first_hour * 3600 - shift)[11:16] %}
    {% set closes = "24:00" if slice.last_hour == 23 and not shift
        else tidegauge._stamp(slice.last_hour * 3600 + 3600 - shift)[11:16] %}
    {% do return({
        "column": none, "text": opens ~ "-" ~ closes, "label": none,
        "hours": " after " ~ opens if slice.last_hour == 23 else " before " ~ closes if slice.first_hour == 0
            else " from " ~ opens ~ " to " ~ closes
    }) %}
{% endmacro %}


{% macro _slice_sentence(slice, bucket, about) %}
    {% if slice.reason == "shifted" %}
        {% do return(
            "the rows of " ~ bucket.name ~ " came about " ~ slice.shift | abs ~ " hours "
                ~ ("earlier" if slice.shift < 0 else "later") ~ " than usual; check the time zone."
        ) %}
    {% endif %}
    {% set seen = tidegauge._amount_of(slice.amount, about.rule) ~ slice.hours ~ bucket.when %}
    {% do return(seen ~ (
        ", and none before." if slice.reason == "new_value"
        else ", and none before; it is likely " ~ (slice.replaces[1:] if slice.replaces else "NULL") ~ ", respelt."
        if slice.reason == "respelt"
        else ", expected " ~ tidegauge._amount_name(slice.expected, about.rule) ~ "; the " ~ about.span.grid.name
        ~ "'s total is normal."
    )) %}
{% endmacro %}


{# Never a silent pass: why some `verdicts` were not judged in full. `needed` is the history that a baseline needs. Some
   hours of most tables are idle, so hours are too sparse only if all are. #}
{% macro _volume_notices(verdicts, rule, bucket, needed, is_grouped) %}
    {% set sentences = {
        "learning": "still learning, so only hard bounds and emptiness were judged; it needs " ~ needed ~ " of history",
        "rough": "still learning, so only gross changes were judged; it needs " ~ needed ~ " of history",
        "excluded": "excluded or snoozed, so not judged",
        "gone": "long silent, so no longer expected",
        "negative": "below 0, where no baseline is learnt, so only hard bounds were judged"
    } %}
    {% for better in ["day", "week", "month"] %}
        {% do sentences.update({
            better: "too sparse for a drop to show by the " ~ bucket
                ~ ("" if better == bucket else "; try `bucket: " ~ better ~ "`")
        }) %}
    {% endfor %}
    {% set series, notices = {}, [] %}
    {% set bounded = dict.fromkeys(
        verdicts | selectattr("warn_low") | map(attribute="series") | list if bucket == "hour" else []
    ) %}
    {% for one in verdicts if one["level"] not in ["warn", "fail"] %}
        {% set lacks_floor = rule["direction"] != "spike" and not one["warn_low"] and one["series"] not in bounded %}
        {% set reason = one["reason"] or lacks_floor and one.get("better_bucket") %}
        {% if reason %} {% do series.setdefault(reason, {}).update({one["series"]: true}) %} {% endif %}
    {% endfor %}
    {% for reason, sentence in sentences.items() if reason in series %}
        {% set count = series[reason] | length %}
        {% set text = (tidegauge._counted(count, "group") ~ (" is " if count == 1 else " are ") if is_grouped else "")
            ~ sentence ~ "." %}
        {% do notices.append({"learning": text} if reason in ["learning", "rough"] else text) %}
    {% endfor %}
    {% for level in ["warn", "fail"] if (rule[level] or 0) > 1 and rule.direction != "spike" %}
        {% do return(notices + [
            level ~ " is " ~ rule[level] ~ ", and no drop can reach " ~ tidegauge._percent(rule[level])
                ~ '; for a percentage, write "' ~ rule[level] ~ '%".'
        ]) %}
    {% endfor %}
    {% do return(notices) %}
{% endmacro %}


{# The notice that suggests `day_ends`, if the `busy` hours of a daily load have passed by the wall time `now`. #}
{% macro _nightly_notices(busy, now, column_name) %}
    {% set hour_now = (now % 86400 // 3600) | int %}
    {% if busy[-1] >= hour_now %} {% do return([]) %} {% endif %}
    {% do return([
        column_name ~ " looks like a daily load at about " ~ "%02d" | format(busy[0])
            ~ ":00, and today's is judged only tomorrow; set `day_ends: \""
        ~ "%02d" | format([busy[-1] + 3, hour_now] | min) ~ ':00"` to judge it the same day.'
    ]) %}
{% endmacro %}
