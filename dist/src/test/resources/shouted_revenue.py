"""Runs the given statements, then a query with a Python function between two aggregates."""

import sys

from pyflink.table import EnvironmentSettings, TableEnvironment
from pyflink.table.expressions import col
from pyflink.table.udf import udf


@udf(result_type="STRING")
def shout(name: str) -> str:
    return name.upper() + "!"


session = TableEnvironment.create(EnvironmentSettings.in_batch_mode())
# A program that starts its own cluster does not take this from config.yaml.
session.get_config().set("table.gpu.placement", "always")
for statement in sys.argv[1:]:
    session.execute_sql(statement)
totals = (
    session.from_path("revenue")
    .select(shout(col("name")).alias("name"), col("revenue"))
    .group_by(col("name"))
    .select(col("name"), col("revenue").max.alias("revenue"))
    .order_by(col("revenue").desc)
    .fetch(2)
)
print(totals.explain())
totals.execute().print()
