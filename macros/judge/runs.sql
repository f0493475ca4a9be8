{# The tuned numbers of run_anomaly's defaults. A change in rows is in logarithms. #}
{% macro _run_tuning() %}
    {% do return(dict(
        tidegauge._shared_tuning(),
        runs_beyond_window=1000, runs_for_fewer_rows={"warn": 3, "fail": 0}, runs_for_more_rows={"warn": 3, "fail": 2},
        fewer_rows={"warn": 0.38, "fail": 0.6}, more_rows={"warn": 0.44, "fail": 0.64},
        swing_days=[6, 36], swing_weeks=3, least_swing=0.25,
        null_rise={"warn": 0.05, "fail": 0.15}, null_rows={"warn": 2.5, "fail": 1.5}, null_spreads=4,
        rejection_rise={"warn": 0.02, "fail": 0.05}
    )) %}
{% endmacro %}


{# A `run` with its features, against the `earlier` runs, newest first. `previous` is the newest of those that did not
   fail.

   `change` is the logarithm of the change in rows, less what this weekday usually brings. It is measured from the
   previous run and from the last one that passed without a warning, and the smaller counts, so a return to normal is no
   change. It is 0 for a tiny table, and past any limit for one that has been emptied. #}
{% macro _compared_run(run, earlier) %}
    {% set tuned, rows = tidegauge._run_tuning(), run.rows %}
    {% set sound = earlier | selectattr("verdict", "in", ["pass", "warn"]) | list %}
    {% set previous, is_ordinary = sound[0] if sound else {}, not run.is_refresh %}
    {% set before, changes, swings = previous.get("rows"), [], [] %}
    {% for other in sound[:1] + (sound | selectattr("verdict", "eq", "pass") | list)[:1] if rows and other.rows %}
        {% set swing = tidegauge._weekly_swing(run, other, earlier[earlier.index(previous):], tuned) %}
        {% set step = tidegauge._ln(rows / other.rows) %}
        {% do swings.append(swing) %}
        {% do changes.append(
            step - swing.size if swing.is_pattern or (step - swing.size) | abs < step | abs else step
        ) %}
    {% endfor %}
    {% set nulls = tidegauge._largest_null_rise(run, previous, tuned) if is_ordinary else none %}
    {% do return(dict(
        run, previous=previous, sound_runs=sound | length,
        usual_rows=before * tidegauge._exp(swings[0].size) if before and swings and swings[0].is_pattern else none,
        change=none if not (is_ordinary and before) else -99 if not rows
            else 0 if [rows, before] | max < tuned.rows_that_matter
            else changes[-1] if changes[-1] | abs < changes[0] | abs else changes[0],
        previous_rejection_rate=previous.rejected / before if before and previous.rejected is not none else none,
        row_count_delta_pct=100 * (rows - before) / before if is_ordinary and before else none,
        null_rate_max=run.null_rate,
        null_rate_delta=nulls and (nulls.now - nulls.before) | float | round(12), risen_nulls=nulls,
        rejection_rate=run.rejected / rows if rows and run.rejected is not none else none
    )) %}
{% endmacro %}


{# The `column` whose share of NULLs has risen most since the `previous` run, with that share `now` and `before`; or
   none. The largest share of each run is always compared. Any other column must also have risen by more than chance
   gives on so many rows, since each is another chance of a false alarm. A new column has nothing to rise from. #}
{% macro _largest_null_rise(run, previous, tuned) %}
    {% if run.null_rate is none or previous.get("null_rate") is none %} {% do return(none) %} {% endif %}
    {% set earlier, shares = dict(previous.get("nulls", [])), dict(run.nulls) %}
    {% for column, _ in run.listed_nulls if earlier and column not in earlier %}
        {% do shares.pop(column) %}
    {% endfor %}
    {% if not shares %} {% do return(none) %} {% endif %}
    {% set emptiest, most = tidegauge._emptiest(shares) %}
    {% set rises = [{"column": emptiest, "now": most, "before": previous.null_rate}] %}
    {% for column, before in earlier.items() if column in shares %}
        {% set mean = (shares[column] + before) / 2 %}
        {% set chance = (mean * (1 - mean) * (1 / run.rows + 1 / previous.rows)) ** 0.5 %}
        {% set rise = shares[column] - before %}
        {% if rise >= tuned.null_spreads * chance and rise > rises[-1].now - rises[-1].before + 1e-9 %}
            {% do rises.append({"column": column, "now": shares[column], "before": before}) %}
        {% endif %}
    {% endfor %}
    {% do return(rises[-1]) %}
{% endmacro %}


{# The first column with the largest of these `shares` of NULLs, and its share. #}
{% macro _emptiest(shares) %}
    {% do return(shares.items() | selectattr("1", "eq", shares.values() | max) | first) %}
{% endmacro %}


{# How far the rows usually go, in logarithms, from the `other` run's weekday to this one's, by the five weeks before
   each. Runs that were flagged count, since the `earlier` ones end where the table last came right. #}
{% macro _weekly_swing(run, other, earlier, tuned) %}
    {% set medians, counts = [], [] %}
    {% for one in [run, other] %}
        {% set alike = [] %}
        {% for past in earlier if one.measured is not none and past.weekday == one.weekday and past.rows %}
            {% set days = (one.measured - past.measured) / 86400 %}
            {% if days >= tuned.swing_days[0] and days <= tuned.swing_days[1] %}
                {% do alike.append(tidegauge._ln(past.rows)) %}
            {% endif %}
        {% endfor %}
        {% do medians.append(tidegauge._quantile(alike)) %} {% do counts.append(alike | length) %}
    {% endfor %}
    {% set size = medians[0] - medians[1] if counts | min else 0 %}
    {% do return({"size": size, "is_pattern": counts | min >= tuned.swing_weeks and size | abs >= tuned.least_swing}) %}
{% endmacro %}


{# The verdicts on each feature of a compared `run` that is out of line, but its duration. A limit of the user's
   replaces that level's default; with only `warn`, a default failure needs twice it. #}
{% macro _run_verdicts(run, limits) %}
    {% set found = [] %}
    {% for feature in ["null_rate_delta", "null_rate_max", "rejection_rate", "row_count_delta_pct"]
        if run[feature] is not none %}
        {% set size = run[feature] | abs if feature == "row_count_delta_pct" else run[feature] %}
        {% set limit = limits[feature] %}
        {% set fails_by_default = tidegauge._is_past_default(run, feature, "fail") %}
        {% set fails = size >= limit.fail if limit.fail else fails_by_default and size >= 2 * (limit.warn or 0) %}
        {% set warns = size >= limit.warn if limit.warn
            else fails_by_default or tidegauge._is_past_default(run, feature, "warn") %}
        {% if fails or warns %}
            {% do found.append({"feature": feature, "level": "fail" if fails else "warn", "value": run[feature]}) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Whether a `feature` of a run has reached the default limit of a `level`. #}
{% macro _is_past_default(run, feature, level) %}
    {% set tuned, size = tidegauge._run_tuning(), run[feature] %}
    {% if feature == "row_count_delta_pct" %}
        {% set side = "fewer_rows" if run.change < 0 else "more_rows" %}
        {% do return(run.change | abs >= tuned[side][level] and run.sound_runs >= tuned["runs_for_" ~ side][level]) %}
    {% elif feature == "null_rate_delta" %}
        {% do return(size >= tuned.null_rise[level] and size * run.rows > tuned.null_rows[level]) %}
    {% endif %}
    {% set usual = run.previous_rejection_rate if level == "warn" else run.previous_rejection_rate or 0 %}
    {% do return(feature == "rejection_rate" and usual is not none and size - usual >= tuned.rejection_rise[level]) %}
{% endmacro %}
