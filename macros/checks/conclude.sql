{# Run a test's counting `query`, and refuse more groups than the `most`, which its last column then counts. #}
{% macro _count_rows(test, query, most=none) %}
    {% set rows = tidegauge._fetch(query) %}
    {% set count = rows | map("last") | max | int if most and rows else 0 %}
    {% if most and count > most %}
        {% do tidegauge._stop(
            test.who, "group_by must give at most " ~ tidegauge._thousands(most)
                ~ " groups (the var tidegauge_max_groups); got " ~ count
        ) %}
    {% endif %}
    {% do return(rows) %}
{% endmacro %}


{# What every test does last: leave its outcome for the hook, and give dbt its findings as literals, so that the table
   is not read again. The `query` that counted follows in a comment. `columns` are as explain/findings.sql gives them,
   and an `outcome` may hold:

   findings       as that file describes them, the worst of each level first
   notices        what the user should know that is not a finding; as {"learning": text} if only history is lacking
   rows           for findings about rows, what explain/rows_query.sql must know
   is_unjudged    true if a pass says nothing of the table, and so ends no incident
   records        what to store: rows by table and then by an id
   carryover      what the test's next run must know; it is stored in the column `memo`
   observed       what store/observations.sql is to store; `verdict_rows` are for tidegauge_judgements
   needs_history  true if without the store it cannot judge
   slow           what the hook needs to judge this build's duration
   grid           that of the buckets which its findings name
   result         a gap test's query for dbt to run in place of the literals, which `is_cut` if it has more findings #}
{% macro _conclude(test, columns, query, outcome={}) %}
    {% if not test.live %}
        {% do return(
            "-- Compiled without the warehouse: column types are assumed, and nothing is judged.\n"
                ~ "-- `dbt test` leaves its findings here, with the exact query.\n"
                ~ tidegauge._for_reading(query or "select 1 as unread")
        ) %}
    {% endif %}
    {% set findings, notices = outcome.get("findings", []) | list, outcome.get("notices", []) | list %}
    {% if test.scans and test.store_problem and outcome.get("needs_history") %}
        {% do findings.append({
            "level": "warn", "reason": "no_history", "sentence": "not judged against its history, because "
                ~ test.store_problem ~ "."
        }) %}
    {% elif test.scans and test.store_problem %}
        {% do notices.insert(0, "snoozes and acceptances were not read, because " ~ test.store_problem ~ ".") %}
    {% endif %}
    {% set findings, named = findings | sort(attribute="level") | list, [] %}
    {% for notice in notices + tidegauge._snoozed_group_notices(test) if test.scans %}
        {% do named.append(test.name ~ ": " ~ (notice.learning if notice is mapping else notice)) %}
    {% endfor %}
    {% set rows = tidegauge._finding_rows(test.name, test.groups, findings, columns) if findings else [] %}
    {% set days = tidegauge._days_about(findings, outcome.get("grid")) if findings else [] %}
    {% set recorded = tidegauge._recorded_findings(test, findings[:100], rows, columns, outcome.get("rows")) if findings
        else {"stored": [], "typed": []} %}
    {% set stored = tidegauge._as_many_as_fit(recorded.stored[:20]) if findings else [] %}
    {% set is_unjudged = not findings
        and (outcome.get("is_unjudged") or test.history.is_snoozed and not outcome.get("grid")) %}
    {% set carryover = dict(
        outcome.get("carryover") or {}, **({"days": days} if days else {"is_unjudged": true} if is_unjudged else {})
    ) %}
    {% set about = tidegauge._about(test) %}
    {% if about.baseline == "fitted" and findings %}
        {% do carryover.update(counts=tidegauge._flagged_counts(findings)) %}
    {% endif %}
    {% if test.scans %}
        {% do tidegauge._memory().outcomes.update({test.id: {
            "name": test.name, "key": test.history.key, "place": test.place, "findings": stored,
            "days": days, "about": about,
            "total": none if outcome.get("is_cut") else findings | length, "notices": named,
            "records": outcome.get("records", {}), "verdicts": outcome.get("verdict_rows", []),
            "observed": none if test.history.notes.get("later_runs") else outcome.get("observed"),
            "carryover": carryover, "is_learning": not findings and named and notices | select("mapping") | list
                | length == named | length,
            "slow": outcome.get("slow")
        }}) %}
    {% endif %}

    {# `tidegauge check` reads these lines from the compiled SQL. #}
    {% set lines, printed = [], tidegauge._printed_findings(stored) if findings else [] %}
    {% for line in printed %} {% do lines.append("-- tidegauge " ~ line.level ~ ": " ~ line.text) %} {% endfor %}
    {% for notice in named %} {% do lines.append("-- tidegauge note: " ~ tidegauge._one_line(notice)) %} {% endfor %}
    {% if findings %}
        {% set values = {
            "days": days, "findings": recorded.typed, "printed": printed | map(attribute="covers") | sum
        } %}
        {% do lines.append("-- tidegauge values: " ~ tojson(values) | replace("$", "\\u0024")) %}
    {% endif %}
    {% set heading = (lines + ["-- tidegauge end"]) | join("\n") | replace("${", "$ {") ~ "\n" %}
    {% if outcome.get("result") %} {% do return(heading ~ outcome.result) %} {% endif %}
    {% set comment = "\n/* The query that gave the result above:\n" ~ tidegauge._for_reading(query[:200000]) ~ "\n*/"
        if query else "" %}
    {% set room = test.dialect.longest_query - heading | length - comment | length %}
    {% do return(heading ~ tidegauge._findings_sql(test.dialect, test.name, columns, rows, room) ~ comment) %}
{% endmacro %}


{# The `findings` by column name, with their reasons: as they are `stored`, in text, and `typed` for `tidegauge check`.
   The stored ones also have their series, and a gap of ids its ends as they are spelt. With `about`, each has the query
   for its rows. #}
{% macro _recorded_findings(test, findings, rows, columns, about) %}
    {% set names = columns | map(attribute="name") | list %}
    {% set reason = tidegauge._free_name("reason", columns) %}
    {% set stored = [] %}
    {% set typed = [] %}
    {% set numbers = [] %}
    {% for column in columns if column.key and tidegauge._type_family(column.type) in ["integer", "decimal", "float"] %}
        {% do numbers.append(column.name) %}
    {% endfor %}
    {% for finding, row in zip(findings, rows) %}
        {% set texts, values = {}, dict(zip(names, row)) %}
        {% for name, value in zip(names, row) %}
            {% do texts.update({name: none if value is none else value | string}) %}
            {% if name in numbers and value is string %}
                {% do values.update({name: value | int if modules.re.match("-?\\d+$", value) else value | float}) %}
            {% endif %}
        {% endfor %}
        {% do typed.append(dict(values, **{reason: finding.reason})) %}
        {% do stored.append(dict(texts, tidegauge_series=finding.get("series") or "", **{reason: finding.reason})) %}
        {% set query = about is not none and finding.reason not in ["no_history", "broken"]
            and tidegauge._rows_query(test, about, finding) %}
        {% do typed[-1].update({tidegauge._free_name("query", columns): query} if query else {}) %}
        {% do stored[-1].update(
            {"tidegauge_query": tidegauge._without_secrets(query)}
                if query and query | length <= (8000 if loop.index <= 3 else 1200) else {}
        ) %}
        {% do stored[-1].update({"tidegauge_ends": finding.ends} if finding.get("ends") else {}) %}
    {% endfor %}
    {% do return({"stored": stored, "typed": typed}) %}
{% endmacro %}


{# A `query` with any value from `--vars` masked in its quoted texts. Tables keep their names, so it still runs. #}
{% macro _without_secrets(query) %}
    {% set secrets, tokens = tidegauge._secrets() | select("in", query) | list, [] %}
    {% for token in (tidegauge._sql_tokens(query) if secrets else [query]) %}
        {% do tokens.append(tidegauge._masked(token, secrets) if token[0] == "'" else token) %}
    {% endfor %}
    {% do return(tokens | join) %}
{% endmacro %}


{# The snoozes of one group or segment that cover today or yesterday. #}
{% macro _snoozed_group_notices(test) %}
    {% set notices = [] %}
    {% for one in test.history.of_groups if one.snoozed %}
        {% set note, first, last = one.note, one.snoozed[0][0], one.snoozed[0][1] %}
        {% if first <= test.now and test.now <= last + 86400 %}
            {% do notices.append(
                note.group | map("join", " = ") | join(", ") ~ " is snoozed from " ~ note["from"] ~ " to "
                    ~ note["to"] ~ "."
            ) %}
        {% endif %}
    {% endfor %}
    {% do return(notices) %}
{% endmacro %}
