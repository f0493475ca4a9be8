{% macro _check_column_anomaly(test, given) %}
    {% set dialect, who = test.dialect, test.who %}
    {% set timing = tidegauge._timing(who, given, test.zone, test.now, ["day", "week", "month"], ["segments"]) %}
    {% set named, grid = given.column_name if given.columns is none else given.columns, timing.grid %}
    {% set measures = [
        tidegauge._key_names(given.timestamp_column), grid.name, test.zone, grid.shift,
        tidegauge._key_names(given.column_name)
    ] %}
    {% set test = tidegauge._inspected(
        test, given, measures, [given.timestamp_column, named, given.segments],
        tidegauge._bucket_wants(test, timing) if given.timestamp_column else {}
    ) %}
    {% set plan = tidegauge._column_plan(test, given, timing, named) %}
    {% if test.task %}
        {% do return(tidegauge._run_backtest(test, plan) if plan.grid else tidegauge._answer(test)) %}
    {% endif %}

    {% set own = [
        ["bucket_start", "date"], ["column_name", dialect.text], ["metric", dialect.text], ["observed", dialect.float],
        ["expected", dialect.float]
    ] %}
    {% set columns = tidegauge._finding_columns(dialect, own, [], test.columns, ["slice_column", "slice_value"]) %}
    {% set outcome = tidegauge._run_pipeline(test, plan) if plan.grid
        else tidegauge._columns_by_run(test, given, plan) %}
    {% do return(tidegauge._conclude(test, columns, outcome.query, outcome)) %}
{% endmacro %}


{# The plan of pipeline/driver.sql, with the `columns` and `metrics` that are watched, what is `measured` of them, the
   `segments` and the `level`. That of a whole table has no `grid`. #}
{% macro _column_plan(test, given, timing, named) %}
    {% set shared = tidegauge._bucket_plan(test, given, timing) if given.timestamp_column
        else {"column": none, "grid": none, "only": none} %}
    {% set measures, unwanted = tidegauge._column_measures(test.dialect), [] %}
    {% set columns = tidegauge._watched_columns(test, named, given.exclude_columns, shared.column) %}
    {% for metric in tidegauge._listed(given.exclude_metrics) %}
        {% do unwanted.append(tidegauge._choice(test.who, "each of exclude_metrics", metric, measures | list)) %}
    {% endfor %}
    {% if not measures | reject("in", unwanted) | list %}
        {% do tidegauge._stop(test.who, "exclude_metrics leaves nothing to judge") %}
    {% endif %}
    {% set items = tidegauge._column_items(test.dialect, columns, measures) %}
    {% set segments = tidegauge._segments(test, given.segments, 5) %}
    {% set layout = (items | map(attribute="value") | list + segments | map(attribute="sql") | list) | list %}
    {% do return(dict(
        shared, rule={"kind": "columns"}, columns=columns, metrics=measures | reject("in", unwanted) | list,
        measured=items, segments=segments, level=tidegauge._choice(test.who, "level", given.level, ["warn", "fail"]),
        measure=tidegauge._measure_columns, judge=tidegauge._judge_columns, word_change=tidegauge._word_restated_column,
        **(tidegauge._rescanning(test, given, shared, layout) if shared.grid else {})
    )) %}
{% endmacro %}


{# One query, unless the table is wider than the engine's select list. Each bucket's segment values are cut at half the
   share that is judged, so that one near it has a history. A value's rows are named by its column and itself, and a
   measure within it by its own name and then that. #}
{% macro _measure_columns(test, plan, span, reading) %}
    {% set tuned, queries, read, placeholders = tidegauge._column_tuning(), [], {}, [0] %}
    {% set rows = tidegauge._bucketed_rows(test.dialect, test.source, [], plan.column, plan.grid, reading.fresh) %}
    {% set least = {"rows": tuned.segment_rows, "share": tuned.segment_share / 2} %}
    {% set most_rows = 2 + reading.fresh | length * (1 + 2 * tuned.most_pairs // plan.columns | length) %}
    {% for items in plan.measured | batch(test.dialect.widest_select - 40) %}
        {% do queries.append(tidegauge._columns_sql(test.dialect, rows, items, plan.segments, least, most_rows)) %}
        {% set counted = tidegauge._fetch(queries[-1]) if test.scans else [] %}
        {% if counted | length >= most_rows %} {% do tidegauge._refuse_many_pairs(test, "more") %} {% endif %}
        {% set names, sliced = items | map(attribute="name") | list, [] %}
        {% for item in items %}
            {% do sliced.extend([[loop.index0, item.name]] if "in_a_segment" in item.rule else []) %}
        {% endfor %}
        {% for row in counted %}
            {% if row[0] is none %} {% do placeholders.append(row[2] | int) %} {% continue %} {% endif %}
            {% set own, amounts = read.setdefault(row[0] | int, {}), tidegauge._floats(row[3:]) %}
            {% set slice = "\u001d" ~ plan.segments[row[1][0] | int - 1].name ~ row[1][1:] if row[1] else "" %}
            {% do own.update({slice: row[2] | int}) %}
            {% do own.update({} if slice else dict(zip(names, amounts))) %}
            {% for place, name in (sliced if slice else []) %} {% do own.update({name ~ slice: amounts[place]}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return({
        "query": queries[0], "placeholders": placeholders | max,
        "series": test.scans and tidegauge._column_series(plan, span, reading, read)
    }) %}
{% endmacro %}


{# By name, the Series of the table's rows and of each measure, and the same within each segment value. Each is `about`
   its item, with the `rule` that judges it, if any, and in a segment the `segment`, the `value` and the name of its
   `rows`. #}
{% macro _column_series(plan, span, reading, read) %}
    {% set slices, abouts, segments = [], {}, {} %}
    {% for segment in plan.segments %} {% do segments.update({"\u001d" ~ segment.name: segment}) %} {% endfor %}
    {% for name in (tidegauge._measured_names(read, reading) if segments else [])
        if name.split("\u001f")[0] in segments %}
        {% do slices.append(name) %}
    {% endfor %}
    {% for item in plan.measured %}
        {% do abouts.update({item.name: dict(item, rows="", is_judged=item.metric in plan.metrics)}) %}
        {% for slice in (slices | sort(case_sensitive=true) if "in_a_segment" in item.rule else []) %}
            {% set segment, rule = segments[slice.split("\u001f")[0]], item.rule.in_a_segment %}
            {% do abouts.update({item.name ~ slice: dict(
                item, rows=slice, segment=segment.name, value=tidegauge._series_values(slice)[0],
                rule=dict(item.rule, **(rule or {})),
                is_judged=rule and item.metric in plan.metrics and segment.sql != item.column.sql
            )}) %}
        {% endfor %}
    {% endfor %}
    {% set lists = tidegauge._amount_lists(read, reading, span, [""] + slices + abouts | list) %}
    {% set series = {"": tidegauge._series("", "count", tidegauge._counts(lists[""]), rewrites="unreported")} %}
    {% for slice in slices %} {% do series.update({slice: tidegauge._series(slice, "detail", lists[slice])}) %}
    {% endfor %}
    {% for name, about in abouts.items() %}
        {% set value = "NULL" if about.get("value") is none else about["value"] %}
        {% set is_whole = about["is_judged"] and not about["rows"] %}
        {% do series.update({
            name: tidegauge._series(
                name, "detail" if not is_whole else "share" if about["condition"] else "value", lists[name],
                rewrites=plan.rewrites if is_whole else none, unit=about["name"], field=about["column"]["name"],
                slice=about["rows"] and about["segment"] ~ " = " ~ value, measure=about["metric"], about=about,
                label="\u001f=" ~ (
                    [about["column"]["name"], about["metric"]] + ([about["segment"], value] if about["rows"] else [])
                ) | join("\u001f=")
            )
        }) %}
    {% endfor %}
    {% do return(series) %}
{% endmacro %}


{% macro _refuse_many_pairs(test, got) %}
    {% do tidegauge._stop(
        test.who, "its columns times the segment values that hold 1% of the rows must be at most "
        ~ tidegauge._thousands(tidegauge._column_tuning().most_pairs) ~ "; got " ~ got
        ~ ". Name fewer columns or segments, or use several tests"
    ) %}
{% endmacro %}
