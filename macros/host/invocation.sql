{# What this invocation's threads share: whatever is worked out once, and in `outcomes` what each test leaves for the
   hook. Tests must not write to the warehouse themselves: their creates would collide, and PostgreSQL rolls their
   inserts back. #}
{% macro _memory() %}
    {% set key = "tidegauge " ~ invocation_id %}
    {% if key not in graph %} {% do graph.setdefault(key, {"outcomes": {}}) %} {% endif %}
    {% do return(graph[key]) %}
{% endmacro %}


{# `partial_data` is true under --empty and --sample, which dbt 2 shows only in its command line. `task` is what the
   tidegauge command asks of the tests, if it is the caller. #}
{% macro _invocation() %}
    {% set is_sampled = invocation_args_dict.get("sample") or tidegauge._is_dbt_2() and (
        env_var("DBT_SAMPLE", "") or env_var("DBT_ENGINE_SAMPLE", "")
            or modules.re.search(" --sample[ =]", invocation_args_dict.get("invocation_command", ""))
    ) %}
    {% do return({
        "id": invocation_id, "command": flags.WHICH, "adapter": target.type, "started": run_started_at.timestamp(),
        "full_refresh": true if flags.FULL_REFRESH else false,
        "partial_data": true if invocation_args_dict.get("empty") or is_sampled else false,
        "task": fromjson(env_var("TIDEGAUGE_TASK", "null")) if flags.WHICH == "compile" else none
    }) %}
{% endmacro %}


{# A country's holidays, if the command has brought them. #}
{% macro _supplied_calendar(country) %}
    {% do return(fromjson(env_var("TIDEGAUGE_CALENDAR_" ~ country | replace("-", "_"), "null"))) %}
{% endmacro %}


{# An operation's arguments: JSON, with « and » for the braces that var() would render. #}
{% macro _payload() %}
    {% do return(fromjson(var("tidegauge_payload") | replace("«", "{") | replace("»", "}"))) %}
{% endmacro %}


{% macro _login_name() %} {% do return(env_var("USER", "") or env_var("USERNAME", "") or "someone") %} {% endmacro %}


{# One of a test's arguments, as dbt would render it. #}
{% macro _rendered(text) %} {% do return(render(text)) %} {% endmacro %}


{% macro _selected_count() %} {% do return(selected_resources | length) %} {% endmacro %}


{# dbt 2 is another program, with its own Jinja and none of dbt-core's Python objects. dbt Cloud's release tracks are
   dbt-core, under versions such as 2024.10.8. #}
{% macro _is_dbt_2() %} {% do return(dbt_version.startswith("2.")) %} {% endmacro %}


{# One of dbt-core's private objects, by the `path` of attributes from `root`; none if it is not there. dbt may take any
   of them away, and then only what it served is lost. #}
{% macro _private(root, path) %}
    {% if tidegauge._is_dbt_2() %} {% do return(none) %} {% endif %}
    {% set at = namespace(found=root) %}
    {% for name in path.split(".") %}
        {% if at.found[name] is not defined %} {% do return(none) %} {% endif %}
        {% set at.found = at.found[name] %}
    {% endfor %}
    {% do return(at.found) %}
{% endmacro %}


{# One of our vars. Tests run in the user's package and the hook in ours, so var() alone would show each a different
   value when one is scoped under a package's name. #}
{% macro _setting(name, default=none) %}
    {% set memory = tidegauge._memory() if execute else {} %}
    {% if "scoped_vars" not in memory %}
        {% set declared, scopes = tidegauge._private(adapter, "config.vars.vars"), [] %}
        {% for scope in ["tidegauge", tidegauge._private(adapter, "config.project_name") or project_name] %}
            {% do scopes.append(var(scope, none) if declared is none else declared.get(scope)) %}
        {% endfor %}
        {% set given = tidegauge._private(adapter, "config.cli_vars") or invocation_args_dict.get("vars") or {} %}
        {% do memory.update(scoped_vars={"given": given, "scopes": scopes | select("mapping") | list}) %}
    {% endif %}
    {% for scoped in memory.scoped_vars.scopes if name in scoped and name not in memory.scoped_vars.given %}
        {% do return(render(scoped[name]) if scoped[name] is string else scoped[name]) %}
    {% endfor %}
    {% do return(var(name, default)) %}
{% endmacro %}


{% macro _target_schema() %} {% do return(target.schema) %} {% endmacro %}


{% macro _target_database() %} {% do return(target.get("database")) %} {% endmacro %}


{% macro _store_database() %}
    {% set named = tidegauge._setting("tidegauge_database") %}
    {% do return(named | string if named else tidegauge._target_database()) %}
{% endmacro %}


{# Stop the node that is running. `who` begins the error, as in "tidegauge.volume on orders". #}
{% macro _stop(who, problem) %}
    {% do exceptions.raise_compiler_error(who ~ ": " ~ problem ~ ".") %}
{% endmacro %}


{# Whether `found`, which dispatch gave for `name`, was written for this very adapter. Dispatch also falls back on a
   parent adapter's macro, and on the default. #}
{% macro _is_adapters_own(found, name) %}
    {% set own = adapter.type() ~ "__" ~ name %}
    {% if not tidegauge._private(found, "macro.name") %} {% do return(tidegauge[own] is defined) %} {% endif %}
    {% do return(found.macro.name == own or found.macro.package_name != "tidegauge") %}
{% endmacro %}


{# Have dbt-core compile some of our private macros, which are `named` without their underscore. #}
{% macro _compile_ahead(named) %}
    {% for name in named if not tidegauge._is_dbt_2() %}
        {% set compile = tidegauge["_" ~ name].get_template %}
        {% if compile %} {% do compile() %} {% endif %}
    {% endfor %}
{% endmacro %}
