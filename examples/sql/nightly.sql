-- A shop's nightly job. It cleans a day's orders, merges the day's changes of customers into a table
-- of Apache Paimon, and reports the revenue. Get the connector, and make up the day's files:
--   mvn dependency:copy -Dartifact=org.apache.paimon:paimon-flink-2.2:2.0.0 -DoutputDirectory=/tmp/flink-gpu-example
--   bin/flink-gpu sql examples/sql/nightly-input.sql
-- Then see what would run on the GPU, check the answers, estimate the gain, and run the job:
--   bin/flink-gpu explain examples/sql/nightly.sql
--   bin/flink-gpu sql --compare examples/sql/nightly.sql
--   bin/flink-gpu sql --assess examples/sql/nightly.sql
--   bin/flink-gpu sql examples/sql/nightly.sql

SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';
SET 'sql-client.execution.result-mode' = 'tableau';

ADD JAR '/tmp/flink-gpu-example/paimon-flink-2.2-2.0.0.jar';

-- What other systems deliver, in a folder for each day.

CREATE TABLE raw_orders (
  order_id BIGINT, customer_id INT, sku STRING, quantity INT, price STRING, status STRING,
  updated_at TIMESTAMP(0), delivered_on STRING
) PARTITIONED BY (delivered_on)
WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '/tmp/flink-gpu-example/nightly/raw/orders');

CREATE TABLE raw_customers (
  customer_id INT, email STRING, address ROW<city STRING, country STRING>, tags ARRAY<STRING>,
  changed_at TIMESTAMP(0), delivered_on STRING
) PARTITIONED BY (delivered_on)
WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '/tmp/flink-gpu-example/nightly/raw/customers');

-- What this job keeps.

CREATE TABLE orders (
  order_id BIGINT, customer_id INT, sku STRING, quantity INT, price DECIMAL(10, 2),
  updated_at TIMESTAMP(0), order_day STRING
) PARTITIONED BY (order_day)
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '/tmp/flink-gpu-example/nightly/orders');

CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'file:///tmp/flink-gpu-example/nightly/lake');
CREATE DATABASE IF NOT EXISTS lake.shop;

CREATE TABLE IF NOT EXISTS lake.shop.customers (
  customer_id INT, email STRING, country STRING, segment STRING,
  first_seen TIMESTAMP(0), changed_at TIMESTAMP(0),
  PRIMARY KEY (customer_id) NOT ENFORCED
) WITH ('bucket' = '2');

CREATE TABLE revenue_report (country STRING, segment STRING, orders BIGINT, revenue DECIMAL(18, 2))
WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '/tmp/flink-gpu-example/nightly/report');

-- 1. An order is delivered again whenever its status changes. Keep its last version.

INSERT OVERWRITE orders PARTITION (order_day = '2025-03-14')
SELECT order_id, customer_id, UPPER(TRIM(sku)), quantity, TRY_CAST(price AS DECIMAL(10, 2)), updated_at
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY updated_at DESC) AS version
  FROM raw_orders
  WHERE delivered_on = '2025-03-14')
WHERE version = 1 AND status <> 'cancelled';

-- 2. Merge each customer's last change into the dimension. A row replaces the one with its key.

CREATE TEMPORARY VIEW changed_customers AS
SELECT
  customer_id,
  LOWER(email) AS email,
  UPPER(address.country) AS country,
  CASE WHEN ARRAY_CONTAINS(tags, 'business') THEN 'business' ELSE 'private' END AS segment,
  changed_at
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY changed_at DESC) AS version
  FROM raw_customers
  WHERE delivered_on = '2025-03-14')
WHERE version = 1;

INSERT INTO lake.shop.customers
SELECT c.customer_id, c.email, c.country, c.segment, COALESCE(k.first_seen, c.changed_at), c.changed_at
FROM changed_customers AS c
LEFT JOIN lake.shop.customers AS k ON c.customer_id = k.customer_id
WHERE k.changed_at IS NULL OR k.changed_at < c.changed_at;

-- 3. Report the day's revenue, from the two tables that were just written.

INSERT OVERWRITE revenue_report
SELECT COALESCE(country, 'unknown'), COALESCE(segment, 'unknown'), COUNT(*), CAST(SUM(quantity * price) AS DECIMAL(18, 2))
FROM orders LEFT JOIN lake.shop.customers USING (customer_id)
WHERE order_day = '2025-03-14'
GROUP BY country, segment;

SELECT sku, SUM(quantity * price) AS revenue, APPROX_COUNT_DISTINCT(customer_id) AS customers
FROM orders
WHERE order_day = '2025-03-14'
GROUP BY sku
ORDER BY revenue DESC
LIMIT 5;

SELECT * FROM revenue_report ORDER BY revenue DESC;
