{# A test's scope with its own `notes`, of `all_notes` under its key; the `decisions` among them, those `of_groups`, and
   what those on the whole test add up to:

   snoozed     the ranges of instants that are neither judged nor learnt from; `is_snoozed` if the clock is in one
   acceptance  the newest that moved the level, or none #}
{% macro _history(scope, all_notes, test_id, zone, series=[]) %}
    {% set notes = dict(all_notes) %}
    {% for kind in ["snooze", "accept", "group_snooze", "group_accept", "undone"] if notes[kind] %}
        {% do notes.update({kind: tidegauge._meant_for(notes[kind], test_id, series)}) %}
    {% endfor %}
    {% set decisions = tidegauge._decisions(notes, zone, scope.now) %}
    {% set whole = decisions | rejectattr("group") | list %}
    {% set snoozed = whole | map(attribute="snoozed") | sum(start=[]) | list %}
    {% do return(dict(
        scope, series=series, all_notes=all_notes, notes=notes, decisions=decisions,
        of_groups=decisions | selectattr("group") | list,
        snoozed=snoozed, is_snoozed=snoozed != [] and tidegauge._is_within(scope.now // 1, snoozed),
        acceptance=([none] + whole | rejectattr("since", "none") | list)[-1]
    )) %}
{% endmacro %}


{# SQL on `measured` and `recorded`: whether a record is `kept` as history, and whether it was `accepted`. Those in the
   `snoozed` ranges are dropped, and so is what was measured before an `acceptance`'s level began. #}
{% macro _decision_conditions(snoozed, acceptance) %}
    {% set kept = "not " ~ tidegauge._within("floor(measured)", snoozed) %}
    {% if not acceptance or acceptance.since is none %} {% do return({"kept": kept, "accepted": "false"}) %} {% endif %}
    {% set since = "measured >= " ~ (acceptance.since - 0.001) %}
    {% do return({
        "kept": kept ~ " and (" ~ since ~ (" or recorded > " ~ acceptance.made if acceptance.reopens else "") ~ ")",
        "accepted": "(" ~ since ~ " and recorded <= " ~ acceptance.made ~ ")"
    }) %}
{% endmacro %}


{# The same for all of a test's decisions, those on single `groups` too, and for the `excluded` ranges. #}
{% macro _history_conditions(history, groups=[], excluded=[]) %}
    {% set dialect = history.dialect %}
    {% set conditions = tidegauge._decision_conditions(history.snoozed + excluded, history.acceptance) %}
    {# What was recorded under an acceptance may have passed only because of it, so an undo takes that back too. #}
    {% for note in history.notes.undone %}
        {% set one = tidegauge._decision(note, []) %}
        {% set is_own = tidegauge._is_of_group(dialect, one, groups) if one.group else "true" %}
        {% if is_own %}
            {% do conditions.update(
                kept=conditions.kept ~ " and not (" ~ is_own ~ " and "
                    ~ tidegauge._within("recorded", [[one.made, note.undone_at]]) ~ ")"
            ) %}
        {% endif %}
    {% endfor %}
    {% for one in history.of_groups if tidegauge._is_of_group(dialect, one, groups) %}
        {% set own = tidegauge._decision_conditions(one.snoozed, one) %}
        {% set is_own = tidegauge._is_of_group(dialect, one, groups) %}
        {% do conditions.update(
            kept=conditions.kept ~ " and (not " ~ is_own ~ " or " ~ own.kept ~ ")",
            accepted="(" ~ conditions.accepted ~ " or " ~ is_own ~ " and " ~ own.accepted ~ ")"
        ) %}
    {% endfor %}
    {% do return(conditions) %}
{% endmacro %}


{# The step `history`: the values that a `kind` of test recorded in the last 400 days and that count, as series,
   measured, recorded, observed, level and accepted. It heeds the decisions on single `groups`. `aliases` maps the
   series under which a value may have been stored to its present one. #}
{% macro _history_step(history, kind, groups, excluded=[], aliases={}) %}
    {% set dialect, conditions = history.dialect, tidegauge._history_conditions(history, groups, excluded) %}
    history as (
        select *, {{ conditions.accepted }} as accepted
        from (
            select
                {% if aliases %}
                    case series
                        {% for stored, present in aliases.items() %} when '{{ stored }}' then '{{ present }}'
                        {% endfor %}
                        else series
                    end as
                {% endif %}
                series,
                {{ tidegauge._epoch(dialect, "measured_at") }} as measured,
                {{ tidegauge._epoch(dialect, "recorded_at") }} as recorded,
                value as observed,
                level
            from {{ tidegauge._stored(dialect, "measurements", history.live) }} measurements
            where {{ history.own }}
                and kind = '{{ kind }}'
                and measured_at > {{ tidegauge._timestamp(dialect, history.now - 400 * 86400) }}
                and measured_at <= {{ tidegauge._timestamp(dialect, history.now) }}
                and value is not null
        ) measured_values
        where {{ conditions.kept }}
    )
{% endmacro %}


{# From `history`, a query for each series' newest `most` loads, which are the runs in a row that saw one count: that
   count, when it `arrived`, for how long it was `idle`, and whether any of those runs was `good`. #}
{% macro _loads_sql(most) %}
    select series, amount, age, arrived, idle, good
    from (
        select *, {{ tidegauge._position(["series"], "load_number desc") }} as age
        from (
            select
                series,
                load_number,
                max(observed) as amount,
                min(measured) as arrived,
                max(measured) - min(measured) as idle,
                max(case when accepted or level not in ('fail', 'excluded') then 1 else 0 end) as good
            from (
                select *, sum(changed)
                    over {{ tidegauge._window(["series"], "measured, recorded",
                        ["unbounded preceding", "current row"]) }} as load_number
                from (
                    select *, case when observed = lag(observed) over (partition by series order by measured, recorded)
                        then 0 else 1 end as changed
                    from history
                ) compared
            ) numbered
            group by series, load_number
        ) loads
    ) ranked
    where age <= {{ most }}
{% endmacro %}


{# The step `history` for a node's runs up to the clock: the newest `most`, from `age` 1, each with what run_anomaly
   measured of it and whether it is `kept` and `accepted`. With `renamed`, runs that were measured under this key count
   whatever their node. #}
{% macro _runs_step(history, node_id, renamed, most) %}
    {% set dialect, conditions = history.dialect, tidegauge._history_conditions(history) %}
    {% set is_own = "pipeline_name = " ~ tidegauge._text(node_id) ~ " and " ~ history.here %}
    {% set runs = "(select * from " ~ tidegauge._stored(dialect, "runs", history.live) ~ " runs where "
        ~ ("true" if renamed else is_own) ~ ")" %}
    history as (
        select *, {{ conditions.kept }} as kept, {{ conditions.accepted }} as accepted
        from (
            select
                run_id,
                row_number() over (order by start_time desc, run_id desc) as age,
                {{ tidegauge._epoch(dialect, "measured_at") }} as measured,
                {{ tidegauge._epoch(dialect, "recorded_at") }} as recorded,
                status,
                duration_seconds,
                coalesce(full_refresh, false) as full_refresh,
                cast(rows_processed as {{ dialect.float }}) as processed,
                rows_rejected as rejected,
                null_rate_max as null_rate,
                coalesce(level, 'pass') as level
            from (
                {{ tidegauge._measured_runs_sql(
                    runs, tidegauge._stored(dialect, "run_measures", history.live),
                    history.live and tidegauge._store_contents().tables.get("clocks"), history.own
                ) }}
            ) measured_runs
            where
                status <> 'skipped'
                and measured_at <= {{ tidegauge._timestamp(dialect, history.now) }}
                {% if renamed %} and ({{ is_own }} or level is not null) {% endif %}
        ) aged
        where age <= {{ most }}
    )
{% endmacro %}


{# All that a whole-table `volume` has recorded up to the clock, for a backtest. #}
{% macro _recorded_counts(history) %}
    {% set rest %}
        from {{ tidegauge._stored(history.dialect, "measurements") }} measurements
        where {{ history.own }} and kind = 'volume'
            and measured_at <= {{ tidegauge._timestamp(history.dialect, history.now + 0.001) }}
    {% endset %}
    {% do return(tidegauge._fetch_stored(
        history.dialect, ["series", "level"], ["value"] + tidegauge._bound_names(), ["measured_at", "recorded_at"], rest
    )) %}
{% endmacro %}


{# From `history`, a query for the newest values that no check flagged, in the columns of measure/metrics.sql: of the
   kind `past`, with when each was measured and its age after the amount. `watched` lists each check's [position,
   series, how many]. A stored series is its check's, then its group's. #}
{% macro _good_values_sql(dialect, watched, is_grouped) %}
    {% set length = watched[0][1] | length %}
    select
        series, cast('past' as {{ dialect.text }}), place, observed, measured, cast(age as {{ dialect.float }}),
            cast(null as {{ dialect.text }})
        {{- ", 0, 0" if is_grouped }}
    from (
        select
            substring(series, {{ length + 1 }}) as series,
            place,
            needed,
            observed,
            cast(measured as {{ dialect.float }}) as measured,
            row_number() over (partition by series, place order by measured desc, recorded desc) as age
        from history
        join ({{ tidegauge._literal_rows(
            dialect, [["place", "integer"], ["check_series", dialect.text], ["needed", "integer"]], watched
        ) }}) watched
            on check_series = substring(series, 1, {{ length }})
        where (accepted or level in ('pass', 'learning')) and substring(series, {{ length + 1 }}, 1) <> '/'
    ) good_values
    where age <= needed
{% endmacro %}
