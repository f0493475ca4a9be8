"""What the macros ask of dbt-duckdb."""

from dataclasses import dataclass
from types import SimpleNamespace

from harness import inprocess


@dataclass
class Relation:
    database: str
    schema: str
    identifier: str = None

    @classmethod
    def create(cls, **parts):
        return cls(**parts)

    @classmethod
    def of(cls, node):
        if node["config"].get("materialized") == "ephemeral":
            return cls(None, None, cls.add_ephemeral_prefix(node["alias"]))
        return cls(node["database"], node["schema"], node.get("identifier") or node["alias"])

    @staticmethod
    def add_ephemeral_prefix(name):
        return f"__dbt__cte__{name}"

    def without_identifier(self):
        return Relation(self.database, self.schema)

    def __str__(self):
        parts = filter(None, vars(self).values())
        return ".".join(f'"{part}"' for part in parts) if self.schema else self.identifier


class Adapter(inprocess.Adapter):
    def add_query(self, sql, _):
        self.sent.append(sql.strip())
        return None, self.connection.execute(sql)

    def execute(self, sql, **_):
        return super().execute(sql.strip())

    def _ask(self, query):
        return self.connection.execute(query).fetchall()

    def kinds_in(self, schema):
        """`table` or `view`, by name."""
        listed = [
            f"select lower({kind}_name), '{kind}' from duckdb_{kind}s()"
            f" where lower(schema_name) = '{schema.lower()}'"
            for kind in ("table", "view")
        ]
        return dict(self._ask(" union all ".join(listed)))

    def check_schema_exists(self, _, schema):
        return (schema.lower(),) in self._ask("select lower(schema_name) from duckdb_schemas()")

    def get_relation(self, database, schema, name):
        if (schema, None) not in self.tables:
            self.tables |= {(schema, one) for one in [None, *self.kinds_in(schema)]}
        return Relation(database, schema, name) if (schema, name.lower()) in self.tables else None

    def get_columns_in_relation(self, relation):
        return self.get_column_schema_from_query(f"select * from {relation}")

    def get_column_schema_from_query(self, query):
        described = self._ask(f"describe {query}")
        return [SimpleNamespace(name=n, data_type=kind, fields=None) for n, kind, *_ in described]

    def replace(self, kind, relation, query):
        self._ask(f"create schema if not exists {relation.without_identifier()}")
        before = self.kinds_in(relation.schema).get(relation.identifier.lower(), kind)
        if before != kind:
            self._ask(f"drop {before} {relation}")
        self.execute(f"create or replace {kind} {relation} as ({query}\n)")
        self.tables.add((relation.schema, relation.identifier.lower()))
