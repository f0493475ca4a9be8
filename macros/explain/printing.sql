{# The first five lines on a test's stored `findings`, each with its `level`, its `text` and how many it `covers`.
   Findings that differ only in their day or measure share a line: the first in full, then what was seen of the
   others. #}
{% macro _printed_findings(findings) %}
    {% set alike, lines = {}, [] %}
    {% for finding in findings %}
        {% set subject = [] if finding.get("bucket_start") or finding.get("measure") else [loop.index] %}
        {% for name in "level reason tidegauge_series column_name metric instance slice_column slice_value".split() %}
            {% do subject.append(finding.get("tidegauge_" ~ name, finding.get(name))) %}
        {% endfor %}
        {% do alike.setdefault(tojson(subject), []).append(finding) %}
    {% endfor %}
    {% for own in (alike.values() | list)[:5] %}
        {% set seen = [] %}
        {% for other in own[1:4] %}
            {% set sentence = other.message.partition(": ")[2] %}
            {% do seen.append(modules.re.sub(", (expected|where|under|over) .*|; .*|\\.$", "", sentence)) %}
        {% endfor %}
        {% do seen.extend(["and " ~ (own | length - 4) ~ " more"] if own[4:] else []) %}
        {% do lines.append({
            "level": own[0].level, "covers": own | length,
            "text": tidegauge._one_line(own[0].message ~ (" Also: " ~ seen | join("; ") ~ "." if seen else ""))
        }) %}
    {% endfor %}
    {% do return(lines) %}
{% endmacro %}


{# The ranges of days that some `findings` are about, on a `grid`; none if any is about no bucket. #}
{% macro _days_about(findings, grid) %}
    {% set ranges = [] %}
    {% for finding in findings if grid %}
        {% set first = finding.get("bucket_start") or finding.get("gap_start") %}
        {% if not first %} {% do return([]) %} {% endif %}
        {% set last = finding.get("through") or finding.get("gap_end") or first %}
        {% set ends = [] %}
        {% for text in [first, last] %}
            {% do ends.append(
                tidegauge._first_day([text[:4] | int * 12 + text[5:7] | int - 1, 12] | max) + text[8:10] | int(1) - 1
            ) %}
        {% endfor %}
        {% set end = tidegauge._first_day(tidegauge._month_of(ends[1] * 86400) + grid.months) if grid.months
            else ends[1] + grid.seconds // 86400 %}
        {% do ranges.append([ends[0], [end - 1, ends[1]] | max | int]) %}
    {% endfor %}
    {% do return(tidegauge._merged(ranges)) %}
{% endmacro %}
