-- Everyday batch work over data.sql, in Flink SQL. Within a query, these lines have a meaning:
--   "-- spark", "-- duckdb"  That engine's spelling follows, where it differs, or "none" if it cannot run the query.
--   "-- zone Z"              Z is the JVM's and the session's time zone, in place of UTC.
--   "-- reference"           SQL follows whose answer in DuckDB is the right one, where DuckDB's spelling does not give it.
--   "-- tolerance T"         A number may be off by that share of the right one.
--   "-- checksum"            SQL follows with which DuckDB sums up the table that an INSERT wrote.

-- query by_type
SELECT event_type, COUNT(*), SUM(amount) FROM events GROUP BY event_type

-- query daily_users
SELECT CAST(ts AS DATE), COUNT(DISTINCT user_id) FROM events GROUP BY CAST(ts AS DATE)

-- query hourly
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH'), COUNT(*) FROM events GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd HH')
-- duckdb
SELECT strftime(ts, '%Y-%m-%d %H'), COUNT(*) FROM events GROUP BY 1

-- query hourly_utc
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH'), COUNT(*), COUNT(url) FROM events GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd HH')
-- duckdb
SELECT strftime(ts, '%Y-%m-%d %H'), COUNT(*), COUNT(url) FROM events GROUP BY 1

-- query hourly_shanghai
-- zone Asia/Shanghai
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH'), COUNT(*), COUNT(url) FROM events GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd HH')
-- duckdb
SELECT strftime(ts + INTERVAL 8 HOUR, '%Y-%m-%d %H'), COUNT(*), COUNT(url) FROM events GROUP BY 1

-- query top_urls
SELECT url, COUNT(*) AS n FROM events GROUP BY url ORDER BY n DESC, url LIMIT 20

-- query bots
SELECT country, COUNT(*) FROM events WHERE LOWER(user_agent) LIKE '%bot%' GROUP BY country

-- query top_phrases
SELECT LOWER(TRIM(phrase)) AS p, COUNT(*) AS n FROM events WHERE phrase IS NOT NULL GROUP BY LOWER(TRIM(phrase)) ORDER BY n DESC, p LIMIT 20

-- query referrer_hosts
SELECT host, COUNT(*) AS n FROM (SELECT REGEXP_EXTRACT(referrer, '^https?://(www\.)?([^/]+)/', 2) AS host FROM events WHERE referrer IS NOT NULL) t GROUP BY host ORDER BY n DESC, host LIMIT 20
-- spark
SELECT host, COUNT(*) AS n FROM (SELECT REGEXP_EXTRACT(referrer, '^https?://(www\\.)?([^/]+)/', 2) AS host FROM events WHERE referrer IS NOT NULL) t GROUP BY host ORDER BY n DESC, host LIMIT 20

-- query utm_source
SELECT PARSE_URL(url, 'QUERY', 'utm_source'), COUNT(*) FROM events GROUP BY PARSE_URL(url, 'QUERY', 'utm_source')
-- duckdb
SELECT NULLIF(regexp_extract(url, '[?&]utm_source=([^&]*)', 1), ''), COUNT(*) FROM events GROUP BY 1

-- query json_fields
SELECT JSON_VALUE(props, '$.page.lang'), COUNT(DISTINCT JSON_VALUE(props, '$.campaign')), SUM(JSON_VALUE(props, '$.position' RETURNING INTEGER)) FROM events GROUP BY JSON_VALUE(props, '$.page.lang')
-- spark
SELECT get_json_object(props, '$.page.lang'), COUNT(DISTINCT get_json_object(props, '$.campaign')), SUM(CAST(get_json_object(props, '$.position') AS INT)) FROM events GROUP BY 1
-- duckdb
SELECT props->>'$.page.lang', COUNT(DISTINCT props->>'$.campaign'), SUM((props->>'$.position')::INT) FROM events GROUP BY 1

-- query struct_field
SELECT e.device.os, COUNT(*), MAX(e.device.width) FROM events e GROUP BY e.device.os

-- query map_entry
SELECT attrs['arm'], COUNT(*), SUM(amount) FROM events GROUP BY attrs['arm']

-- query unnest_tags
SELECT tag, COUNT(*) FROM events CROSS JOIN UNNEST(tags) AS t(tag) GROUP BY tag
-- spark
SELECT tag, COUNT(*) FROM events LATERAL VIEW explode(tags) t AS tag GROUP BY tag
-- duckdb
SELECT tag, COUNT(*) FROM (SELECT UNNEST(tags) AS tag FROM events) GROUP BY tag

-- query basket_revenue
SELECT category, SUM(qty * price) FROM events CROSS JOIN UNNEST(items) AS i(sku, qty, price) JOIN products p ON p.product_id = sku WHERE event_type = 'buy' GROUP BY category
-- spark
SELECT category, SUM(qty * price) FROM (SELECT inline(items) FROM events WHERE event_type = 'buy') i JOIN products p ON p.product_id = sku GROUP BY category
-- duckdb
SELECT category, SUM(qty * price) FROM (SELECT UNNEST(items, recursive := true) FROM events WHERE event_type = 'buy') i JOIN products p ON p.product_id = sku GROUP BY category

-- query latest_per_user
SELECT event_type, COUNT(*), MAX(url) FROM (SELECT event_type, url, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY ts DESC, event_id DESC) AS n FROM events) t WHERE n = 1 GROUP BY event_type

-- query sessions
SELECT COUNT(*), SUM(CASE WHEN before_ts IS NULL OR ts > before_ts + INTERVAL '30' MINUTE THEN 1 ELSE 0 END) FROM (SELECT ts, LAG(ts) OVER (PARTITION BY user_id ORDER BY ts) AS before_ts FROM events) t

-- query funnel
SELECT COUNT(seen), COUNT(CASE WHEN carted > seen THEN 1 END), COUNT(CASE WHEN carted > seen AND bought > carted THEN 1 END) FROM (
  SELECT MIN(CASE WHEN event_type = 'view' THEN ts END) AS seen, MIN(CASE WHEN event_type = 'cart' THEN ts END) AS carted, MAX(CASE WHEN event_type = 'buy' THEN ts END) AS bought FROM events GROUP BY session_id) t

-- query log_features
SELECT country, CAST(AVG(LN(1 + latency)) AS DECIMAL(12, 5)), CAST(AVG(1 / (1 + EXP(-latency / 1000))) AS DECIMAL(12, 5)) FROM events GROUP BY country

-- query percentiles
SELECT country, CAST(PERCENTILE(latency, 0.95) AS DECIMAL(12, 3)) FROM events WHERE event_type = 'buy' GROUP BY country
-- duckdb
SELECT country, quantile_cont(latency, 0.95) FROM events WHERE event_type = 'buy' GROUP BY country

-- query approximate_users
-- tolerance 0.05
SELECT country, APPROX_COUNT_DISTINCT(user_id) FROM events GROUP BY country
-- spark
SELECT country, APPROX_COUNT_DISTINCT(user_id, 0.01) FROM events GROUP BY country
-- reference
SELECT country, COUNT(DISTINCT user_id) FROM events GROUP BY country

-- query products_of_user
SELECT CARDINALITY(bought) AS n, COUNT(*) FROM (SELECT ARRAY_DISTINCT(ARRAY_AGG(product_id)) AS bought FROM events WHERE event_type = 'buy' GROUP BY user_id) t GROUP BY CARDINALITY(bought) ORDER BY n LIMIT 20
-- duckdb
SELECT len(bought) AS n, COUNT(*) FROM (SELECT list_distinct(list(product_id)) AS bought FROM events WHERE event_type = 'buy' GROUP BY user_id) GROUP BY n ORDER BY n LIMIT 20

-- query sale_days
SELECT plan, category, SUM(amount) FROM events e JOIN calendar c ON e.dt = c.dt JOIN users u ON e.user_id = u.user_id JOIN products p ON e.product_id = p.product_id WHERE c.campaign = 'sale' GROUP BY plan, category

-- query hashed_sessions
SELECT MIN(SHA256(session_id)), MAX(SHA256(session_id)) FROM events WHERE event_type <> 'view'
-- spark
SELECT MIN(sha2(session_id, 256)), MAX(sha2(session_id, 256)) FROM events WHERE event_type <> 'view'

-- query user_function
SELECT mask(city) AS m, COUNT(*) AS n FROM events GROUP BY mask(city) ORDER BY n DESC, m LIMIT 20
-- spark
none
-- duckdb
none
-- reference
SELECT regexp_replace(city, '[0-9]', '#', 'g') AS m, COUNT(*) AS n FROM events GROUP BY m ORDER BY n DESC, m LIMIT 20

-- query newest_rows
SELECT * FROM events WHERE amount > 890 ORDER BY ts DESC, event_id DESC LIMIT 10

-- query write_flat
INSERT OVERWRITE out_flat SELECT event_id, user_id, ts, event_type, url, city, amount, country AS mark, dt FROM events WHERE event_type <> 'view'
-- checksum
SELECT dt, COUNT(*), SUM(hash(event_id, user_id, epoch_ms(ts), event_type, url, city, amount, mark)) FROM out_flat GROUP BY dt

-- query write_with_uuid
INSERT OVERWRITE out_flat SELECT event_id, user_id, ts, event_type, url, city, amount, UUID() AS mark, dt FROM events WHERE event_type <> 'view'
-- checksum
SELECT dt, COUNT(*), SUM(hash(event_id, user_id, epoch_ms(ts), event_type, url, city, amount)), COUNT(DISTINCT mark::UUID) FROM out_flat GROUP BY dt

-- query write_nested
INSERT OVERWRITE out_nested SELECT event_id, device, tags, attrs, dt FROM events WHERE event_type <> 'view'
-- checksum
SELECT dt, COUNT(*), SUM(hash(event_id, device, tags, attrs['arm'], attrs['app'], cardinality(attrs))) FROM out_nested GROUP BY dt
