-- Writes and reads a table of Apache Iceberg. Get the connector, and run the script:
--   mvn dependency:copy -Dartifact=org.apache.iceberg:iceberg-flink-runtime-2.1:1.11.0 -DoutputDirectory=/tmp/flink-gpu-example
--   bin/flink-gpu sql examples/sql/iceberg.sql
-- On a cluster that has Hadoop's classes and the connector in lib/, leave out the ADD JAR, and use
--   FLINK_HOME/bin/sql-client.sh -f examples/sql/iceberg.sql

SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';
SET 'sql-client.execution.result-mode' = 'tableau';
-- So few rows would otherwise stay on Flink.
SET 'table.gpu.placement' = 'always';

ADD JAR '/tmp/flink-gpu-example/iceberg-flink-runtime-2.1-1.11.0.jar';
CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = 'file:///tmp/flink-gpu-example/iceberg');
CREATE DATABASE IF NOT EXISTS lake.shop;
USE lake.shop;

CREATE TABLE IF NOT EXISTS sales (product STRING, quantity INT, price DECIMAL(10, 2), sold_on DATE)
PARTITIONED BY (sold_on);

INSERT OVERWRITE sales VALUES
  ('kettle', 2, 35.50, DATE '2025-01-06'),
  ('teapot', 1, 24.99, DATE '2025-01-07'),
  ('mug', 6, 4.25, DATE '2025-01-07');

-- This replaces one day, and leaves the other as it is.
EXPLAIN INSERT OVERWRITE sales
SELECT product, quantity * 2, price, sold_on FROM sales WHERE sold_on = DATE '2025-01-07';

INSERT OVERWRITE sales
SELECT product, quantity * 2, price, sold_on FROM sales WHERE sold_on = DATE '2025-01-07';

SELECT sold_on, SUM(quantity * price) AS revenue FROM sales GROUP BY sold_on ORDER BY sold_on;
