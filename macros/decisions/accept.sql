{# The `notes` that make normal what the `tests` last flagged, with what is to be `said` and any `notices`. A test that
   flagged nothing is left alone, unless it was selected or a first day is given. #}
{% macro _accept(dialect, tests, request) %}
    {% set found, able = tidegauge._ready_tests(tests, "outcome"), [] %}
    {% for test in found.ready if test.kind != "freshness" or test.about.baseline != "fixed" or test.about.groups %}
        {% do able.append(test) %}
    {% else %}
        {% if request.is_selected %}
            {% do tidegauge._stop("tidegauge", "a fixed limit on freshness cannot be accepted; change it in YAML") %}
        {% endif %}
    {% endfor %}
    {% set grouped = tidegauge._tests_with_group(able, request.group) %}
    {% set fitted = able | selectattr("about.baseline", "eq", "fitted") | list %}
    {% set baselines = tidegauge._standing_notes(dialect, ["baseline"]) if fitted else [] %}
    {% set accepted, notes, new_baselines, notices = [], [], {}, (found.notices + grouped.notices) | list %}
    {% do notices.extend(tidegauge._fixed_limit_notices(found.ready, able) if request.is_selected else []) %}
    {% for test in grouped.tests %}
        {% set findings = tidegauge._findings_of_group(test) %}
        {% if findings or request.is_selected or request.first %}
            {% do accepted.append(test) %}
            {% do notes.append(tidegauge._decision_row(
                test, "accept", request, tidegauge._acceptance(test, findings, request)
            )) %}
            {% set medians = tidegauge._new_medians(test, baselines) if test.about.baseline == "fitted" else none %}
            {% if medians %}
                {% do new_baselines.update({
                    test.key: tidegauge._note_row(test, request.id, "baseline", {"medians": medians})
                }) %}
            {% endif %}
            {% do notices.extend(tidegauge._acceptance_notices(test, findings)) %}
        {% endif %}
    {% endfor %}
    {% do return({
        "notes": notes + new_baselines.values() | list, "notices": notices,
        "said": [
            "Accepted the new level" ~ (" from " ~ request.first if request.first else "") ~ " for "
                ~ tidegauge._tests_in_words(accepted) ~ ".",
            "Limits set in YAML still apply."
        ] if accepted else ["Nothing to accept: no test last warned or failed. Select one to accept it anyway."]
    }) %}
{% endmacro %}


{# The findings of a test's last run, of its `group` alone. #}
{% macro _findings_of_group(test) %}
    {% set findings = [] %}
    {% for one in test.outcome.findings if not test.group | reject("in", tidegauge._finding_group(test, one)) | list %}
        {% do findings.append(one) %}
    {% endfor %}
    {% do return(findings) %}
{% endmacro %}


{# The body of the note. Beside when the new level begins, it has what is allowed to stay: the `columns`, the
   `differences` between two tables, and each stale group, as `closed`, with the time of its newest row. #}
{% macro _acceptance(test, findings, request) %}
    {% set outcome, closed = test.outcome, [] %}
    {% for one in findings if test.kind == "freshness" and one.get("newest") and one.get("tidegauge_series") %}
        {% do closed.append([one.tidegauge_series, outcome.measured - one.age_seconds | int]) %}
    {% endfor %}
    {% do return(dict(
        tidegauge._new_level_start(test, findings, request.first), made=tidegauge._real_time(),
        clock=tidegauge._settings().now, differences=outcome.carryover.get("differences", []), closed=closed,
        columns=tidegauge._columns_last_seen(test) if test.kind == "schema_changes" else none
    )) %}
{% endmacro %}


{# `since` when the new level holds, `from` in words, and when the acceptance falls `due`. Without a `first` day, that
   is the earliest bucket or row that a finding names, or else the flagged run. A changed past moves no level, and one
   stale group does not move the others'. #}
{% macro _new_level_start(test, findings, first) %}
    {% set zone, by_bucket, measured = test.about.zone, test.about.by_bucket, test.outcome.measured %}
    {% if first %}
        {% set since = tidegauge._instant(zone, tidegauge._parse_moment(first).wall) %}
        {% do return({"from": first, "since": since, "due": since}) %}
    {% elif not findings %}
        {% set after_everything = 100000000000 %}
        {% do return({"from": "the next run", "since": none if by_bucket else after_everything, "due": 0}) %}
    {% endif %}
    {% set named, starts = [test.outcome.carryover.get("new_level")], [] %}
    {% for one in findings if not tidegauge._is_lasting(tidegauge._own_field(one, "reason")) %}
        {% set newest = one.get("newest") if test.kind == "freshness" else none %}
        {% if newest and one.get("tidegauge_series") and not test.group %}
        {% elif by_bucket or newest %} {% do named.append(newest or one.get("bucket_start")) %}
        {% else %} {% do starts.append({"from": tidegauge._stamp(measured)[:16], "since": measured, "due": 0}) %}
        {% endif %}
    {% endfor %}
    {% for text in named if text %}
        {% do starts.append({
            "from": text[:16], "since": tidegauge._instant(zone, tidegauge._parse_moment(text).wall), "due": 0
        }) %}
    {% endfor %}
    {% do return((starts | sort(attribute="since") | list + [{"from": "as it is", "since": none, "due": 0}])[0]) %}
{% endmacro %}


{# The columns that `schema_changes` saw at its last run: those that it knew, with the changes that it found. A
   carryover from before 0.4.0 leaves those to the findings. #}
{% macro _columns_last_seen(test) %}
    {% set carryover, new_types, columns = test.outcome.carryover, {}, [] %}
    {% if "columns" not in carryover %}
        {% do tidegauge._stop(
            "tidegauge", "the last run of " ~ test.name ~ " recorded no columns; run `dbt test` first"
        ) %}
    {% endif %}
    {% for one in test.outcome.findings %} {% do new_types.update({one.column_name: one.new_type}) %} {% endfor %}
    {% do new_types.update(dict(carryover.get("new_types", []))) %}
    {% for name, type in carryover.columns if name not in new_types or new_types[name] %}
        {% do columns.append([name, new_types.get(name) or type]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# A fitted test's medians, from the newest of its `baselines`, with the flagged ones moved to their new level. A group
   that has no rows any more loses its own. None if nothing moves. #}
{% macro _new_medians(test, baselines) %}
    {% set own = tidegauge._notes_of(test, baselines) %}
    {% set medians, moved = dict(own[-1].body.medians if own else {}), [] %}
    {% set group = test.group | selectattr("0", "in", test.about.groups) | list %}
    {% for series, count in test.outcome.carryover.get("counts", [])
        if not group | reject("in", tidegauge._series_group(test, series)) | list %}
        {% do moved.append(series) %}
        {% do medians.update({series: count}) %}
        {% if series and not count %} {% do medians.pop(series) %} {% endif %}
    {% endfor %}
    {% do return(medians if moved else none) %}
{% endmacro %}


{# What an acceptance will not change. #}
{% macro _acceptance_notices(test, findings) %}
    {% set reasons, passing, notices = [], [], [] %}
    {% for one in findings %} {% do reasons.append(tidegauge._own_field(one, "reason")) %} {% endfor %}
    {% for reason in reasons if not tidegauge._is_lasting(reason) %} {% do passing.append(reason) %} {% endfor %}
    {% if test.kind == "volume" and test.about.baseline == "fixed" and passing %}
        {% do notices.append(test.table ~ " has its baseline in YAML, which always wins; change it there") %}
    {% elif test.about.baseline == "fitted" and (passing or not findings)
        and not test.outcome.carryover.get("counts") %}
        {% do notices.append(
            test.table ~ " keeps its fitted baseline, as no flagged count is on record; `tidegauge refit` moves it"
        ) %}
    {% endif %}
    {% if "empty_table" in reasons %}
        {% do notices.append(test.table ~ " is empty, and fails until it has rows or `min_rows: 0`") %}
    {% endif %}
    {% do return(notices) %}
{% endmacro %}
