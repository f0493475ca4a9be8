{# What every test does last: leave its outcome for the hook, and give dbt its SQL.

   Up to 100 findings go to dbt as literals, so the table is not read again, and the
   query that found them follows in a comment. Past 100, dbt gets the query itself, or
   one built on `other_steps`, so that its count is the full one. `whole_rows` is a query,
   with its columns, that replaces the findings whenever there are any. #}
{% macro _conclude(t, scan, other_steps=none, whole_rows=none) %}
    {% set findings = (scan.findings + scan.added) | sort(attribute="0") %}
    {% set many = scan.findings | length > 100 %}
    {% set query = (
        whole_rows.query
        if whole_rows
        else tidegauge._findings_query(
            scan, other_steps if many and other_steps else scan.steps
        )
    ) %}
    {% if not t.live %}
        {% do return(
            "-- Compiled without the warehouse: column types are assumed and the store is\n"
            ~ "-- left out. `dbt test` leaves the exact query here.\n"
            ~ query
        ) %}
    {% endif %}
    {% if scan.ran %} {% do tidegauge._stash_outcome(t, scan.columns, findings, many) %} {% endif %}

    {# `tidegauge check` reads these lines from run_results.json. #}
    {% set lines = [] %}
    {% for finding in findings[:5] %}
        {% do lines.append("-- tidegauge " ~ finding[0] ~ ": " ~ finding[1].split() | join(" ")) %}
    {% endfor %}
    {% for notice in t.notices %}
        {% do lines.append("-- tidegauge note: " ~ notice.split() | join(" ")) %}
    {% endfor %}
    {% set lines = [lines | join("\n") | replace("${", "$ {")] %}
    {% if many or whole_rows and scan.findings %} {% do lines.append(query) %}
    {% else %}
        {% do lines.append(tidegauge._as_literals((whole_rows or scan).columns, findings)) %}
        {% do lines.append("/* The query that gave the result above:") %}
        {% do lines.append(tidegauge._for_reading(query) ~ "\n*/") %}
    {% endif %}
    {% do return(lines | join("\n")) %}
{% endmacro %}


{# A query without the blank lines that Jinja leaves, indented by its brackets, and safe
   inside a comment. Most steps are the same in every test, so each is laid out once. #}
{% macro _for_reading(query) %}
    {% set bare = modules.re.sub("\n\\s+", "\n", query | trim) | replace("\n, ", ",\n") %}
    {% set laid_out = tidegauge._invocation().setdefault("laid_out", {}) %}
    {% set depth = namespace(now=0) %}
    {% set clauses = "select from where group having order limit window union join left cross (".split() %}
    {% set texts = [] %}
    {% for step in bare.split("\n),\n") %}
        {% set key = (depth.now, step) %}
        {% if key not in laid_out %}
            {% set lines = [] %}
            {% for line in step.splitlines() | map("trim") %}
                {% set word = line.partition(" ")[0] %}
                {% set hanging = depth.now and word not in clauses and line[0] != ")" %}
                {% set inset = (
                    depth.now
                    - (line[0] == ")")
                    + (1 if hanging else 0)
                    + (word in ["when", "then", "else"])
                ) %}
                {% do lines.append("    " * inset ~ line) %}
                {% set depth.now = depth.now + line.count("(") - line.count(")") %}
            {% endfor %}
            {% do laid_out.update({key: [lines | join("\n"), depth.now - 1]}) %}
        {% endif %}
        {% set text = laid_out[key][0] %} {% set depth.now = laid_out[key][1] %}
        {% do texts.append(text ~ ("" if loop.last else "\n" ~ "    " * depth.now ~ "),")) %}
    {% endfor %}
    {% do return(
        texts
        | join("\n")
        | replace("*/", "* /")
        | replace("/*", "/ *")
        | replace("${", "$ {")
    ) %}
{% endmacro %}


{% macro _stash_outcome(t, columns, findings, many) %}
    {% set names = columns | map(attribute="name") | list %}
    {% set kept = [] %}
    {% for finding in findings[:20] %} {% do kept.append(dict(zip(names, finding))) %} {% endfor %}
    {% do tidegauge._invocation().tests.update(
        {
            model.unique_id: dict(
                t, findings=kept, total=none if many else findings | length
            )
        }
    ) %}
{% endmacro %}
