{# A list of dates gives their day numbers. A country code is kept as `t.country`. #}
{% macro _holidays_argument(t, holidays) %}
    {% if holidays is boolean %}
        {% do tidegauge._stop(
            t,
            'holidays must be a country code or a list of dates; YAML reads NO as false, so quote it: "NO"',
        ) %}
    {% endif %}
    {% set items = tidegauge._listed(holidays) %}
    {% set code = items | join(",") | trim | upper | replace("_", "-") %}
    {% if modules.re.fullmatch("[A-Z]{2,3}(-[A-Z0-9]{1,6})?", code) %}
        {% do t.update(country=code) %} {% do return([]) %}
    {% elif holidays is string and not modules.re.search("\\d", code) %}
        {% do tidegauge._refuse(
            t,
            "holidays",
            "a country code such as US or DE-BY, or a list of dates",
            holidays,
        ) %}
    {% endif %}
    {% set days = [] %}
    {% for first, last in tidegauge._bucket_ranges(
        tidegauge._grid(t, "day"), tidegauge._periods(t, "holidays", items)
    ) %}
        {% do days.extend(range(first, last + 1)) %}
    {% endfor %}
    {% do return(days) %}
{% endmacro %}


{# The days of the test's country: from the command if it is running, else as stored. #}
{% macro _country_days(t, last_day) %}
    {% set calendar = t.task and tidegauge._supplied_calendar(t) or t.notes.get("calendar") %}
    {% if t.live and not (calendar and calendar.through >= last_day) %}
        {% do tidegauge._notice(
            t,
            "no holiday calendar for {0} is stored{1}, so it was judged without holidays. Run `tidegauge refit`, which also checks the code.".format(
                t.country, " for this year" if calendar else ""
            ),
        ) %}
    {% endif %}
    {% do return(calendar.days if calendar else []) %}
{% endmacro %}


{% macro _supplied_calendar(t) %}
    {% do return(
        fromjson(env_var("TIDEGAUGE_CALENDAR_" ~ t.country | replace("-", "_"), "null"))
    ) %}
{% endmacro %}


{# SQL on `step` that is true `on` a holiday, and `beside` one: the day before or after,
   or a weekend day within two. A week with a holiday counts as beside one. #}
{% macro _holiday_steps(t, grid, listed, first_step, last_step) %}
    {% set weekly = grid.name == "week" %}
    {% set size = 7 if weekly else 1 %}
    {% set days = (
        []
        if grid.months
        else tidegauge._country_days(t, last_step * size) if t.get("country") else listed
    ) %}
    {% set near = (
        days
        | select("ge", first_step * size - 5)
        | select("le", last_step * size + 5)
        | list
    ) %}
    {% set beside = [] %}
    {% for day in near %}
        {% for other in [(day + 3) // 7] if weekly %} {% do beside.append(other) %}
        {% else %}
            {% for other in range(day - 2, day + 3) if other not in near and (
                (other - day) | abs == 1 or (other + 3) % 7 >= 5
            ) %}
                {% do beside.append(other) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(
        {
            "any": near != [],
            "on": (
                "step in (" ~ near | join(", ") ~ ")" if near and not weekly else "false"
            ),
            "beside": (
                "step in (" ~ beside | unique | join(", ") ~ ")" if beside else "false"
            ),
        }
    ) %}
{% endmacro %}
