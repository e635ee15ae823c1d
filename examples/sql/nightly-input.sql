-- Makes up the files that other systems would have delivered for nightly.sql, which says how to run
-- both scripts. Every run gives the same rows. For more of them, enlarge the table of numbers.

SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';
-- Each table gets two files.
SET 'parallelism.default' = '2';

CREATE TABLE numbers (n BIGINT)
WITH ('connector' = 'datagen', 'number-of-rows' = '20000', 'rows-per-second' = '1000000000',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '19999');

CREATE TABLE raw_orders (
  order_id BIGINT, customer_id INT, sku STRING, quantity INT, price STRING, status STRING,
  updated_at TIMESTAMP(0), delivered_on STRING
) PARTITIONED BY (delivered_on)
WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '/tmp/flink-gpu-example/nightly/raw/orders', 'sink.parallelism' = '2');

CREATE TABLE raw_customers (
  customer_id INT, email STRING, address ROW<city STRING, country STRING>, tags ARRAY<STRING>,
  changed_at TIMESTAMP(0), delivered_on STRING
) PARTITIONED BY (delivered_on)
WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '/tmp/flink-gpu-example/nightly/raw/customers', 'sink.parallelism' = '2');

-- One order in four is sent twice, and some prices are missing.
INSERT OVERWRITE raw_orders PARTITION (delivered_on = '2025-03-14')
SELECT
  id,
  CAST(MOD(id * 7919, 2100) AS INT),
  ' sku-' || CAST(MOD(id * 31, 97) AS STRING),
  CAST(MOD(id, 5) + 1 AS INT),
  CASE WHEN MOD(id, 101) = 0 THEN 'n/a' ELSE CAST(MOD(id * 13, 90) + 1 AS STRING) || '.95' END,
  CASE WHEN MOD(n, 5) < 4 THEN 'placed' WHEN MOD(n, 35) = 4 THEN 'cancelled' ELSE 'shipped' END,
  TIMESTAMPADD(SECOND, CAST(MOD(id * 37, 80000) + MOD(n, 5) * 600 AS INT), TIMESTAMP '2025-03-14 00:00:00')
FROM (SELECT n, n / 5 * 4 + MOD(MOD(n, 5), 4) AS id FROM numbers);

-- Each customer changes several times. A few who placed orders are not known yet.
INSERT OVERWRITE raw_customers PARTITION (delivered_on = '2025-03-14')
SELECT
  CAST(MOD(n, 2000) AS INT),
  'Customer' || CAST(MOD(n, 2000) AS STRING) || '@Example.com',
  ARRAY[ROW('Oslo', 'no'), ROW('Lyon', 'fr'), ROW('Graz', 'at')][CAST(MOD(n, 3) + 1 AS INT)],
  CASE WHEN MOD(n, 7) = 0 THEN ARRAY['newsletter', 'business'] ELSE ARRAY['newsletter'] END,
  TIMESTAMPADD(SECOND, CAST(n AS INT), TIMESTAMP '2025-03-14 00:00:00')
FROM numbers
WHERE n < 5000;
