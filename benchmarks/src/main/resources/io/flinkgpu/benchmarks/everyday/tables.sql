-- The tables of data.sql for Flink, and the two that queries write.

-- table events
CREATE TABLE events (
  event_id BIGINT, user_id BIGINT, session_id STRING, ts TIMESTAMP(3), event_type STRING, url STRING, referrer STRING, user_agent STRING,
  country STRING, city STRING, phrase STRING, product_id INT, amount DECIMAL(12, 2), latency DOUBLE, props STRING,
  device ROW<os STRING, `model` STRING, width INT>, tags ARRAY<STRING>, attrs MAP<STRING, STRING>,
  items ARRAY<ROW<sku INT, qty INT, price DECIMAL(10, 2)>>, dt STRING
) PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '${DIR}/events')

-- table users
CREATE TABLE users (user_id BIGINT, email STRING, name STRING, plan STRING, signed_up DATE)
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '${DIR}/users')

-- table products
CREATE TABLE products (product_id INT, title STRING, category STRING, list_price DECIMAL(10, 2))
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '${DIR}/products')

-- table calendar
CREATE TABLE calendar (dt STRING, weekend BOOLEAN, campaign STRING)
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '${DIR}/calendar')

-- table out_flat
CREATE TABLE out_flat (event_id BIGINT, user_id BIGINT, ts TIMESTAMP(3), event_type STRING, url STRING, city STRING, amount DECIMAL(12, 2), mark STRING, dt STRING)
PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = 'snappy', 'path' = '${DIR}/out_flat')

-- table out_nested
CREATE TABLE out_nested (event_id BIGINT, device ROW<os STRING, `model` STRING, width INT>, tags ARRAY<STRING>, attrs MAP<STRING, STRING>, dt STRING)
PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = 'snappy', 'path' = '${DIR}/out_nested')
