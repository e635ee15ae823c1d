-- A shop's clickstream, as DuckDB writes it. Each table's statement writes one ${FILE}. ${ROWS} is the events of one day, and ${DAY} runs from 1 to 30.
-- Every value is a hash of the row's number, so the data is the same on every machine.
CREATE MACRO h(i, salt) AS (hash(i * 64 + salt) >> 1)::BIGINT;
CREATE MACRO skewed(i, salt, n) AS floor(n * pow(h(i, salt) % 1000000 / 1000000.0, 3))::BIGINT;
CREATE MACRO one_of(i, salt, words) AS words[1 + skewed(i, salt, len(words))];

-- table users
COPY (
  SELECT i AS user_id,
    'user' || i || '@' || one_of(i, 1, ['example.com', 'example.org', 'mail.example.net']) AS email,
    one_of(i, 2, ['Ana', 'Björn', 'Chloé', '伟', 'Дарья', 'Emre', 'Femi']) || ' ' || (h(i, 3) % 9999) AS name,
    one_of(i, 4, ['free', 'plus', 'pro', 'team']) AS plan,
    DATE '2019-01-01' + (h(i, 5) % 2000)::INT AS signed_up
  FROM range(greatest(${ROWS} * 2, 100)) t(i)
) TO '${FILE}';

-- table products
COPY (
  SELECT i::INT AS product_id, 'Product ' || i AS title, 'category-' || (h(i, 1) % 120) AS category,
    (h(i, 2) % 50000 / 100)::DECIMAL(10, 2) AS list_price
  FROM range(200000) t(i)
) TO '${FILE}';

-- table calendar
COPY (
  SELECT strftime(d, '%Y-%m-%d') AS dt, isodow(d) > 5 AS weekend, CASE WHEN day(d) IN (11, 12, 26) THEN 'sale' ELSE 'none' END AS campaign
  FROM range(DATE '2026-06-01', DATE '2026-07-01', INTERVAL 1 DAY) t(d)
) TO '${FILE}';

-- table events
COPY (
  SELECT i AS event_id, u AS user_id,
    md5((u * 1000 + ${DAY} * 24 + ms // 3600000)::VARCHAR) AS session_id,
    (TIMESTAMP '2026-05-31' + to_days(${DAY}) + to_milliseconds(ms))::TIMESTAMP_MS AS ts,
    kind AS event_type,
    'https://shop.example.com/' || one_of(i, 4, ['p', 'c', 'search', 'cart', 'help', 'blog']) || '/' || skewed(i, 5, 400000)
      || CASE WHEN h(i, 6) % 3 = 0 THEN '?utm_source=' || one_of(i, 7, ['mail', 'ads', 'social', 'partner']) || '&ref=' || (h(i, 8) % 50) ELSE '' END AS url,
    CASE WHEN h(i, 9) % 10 < 6 THEN 'https://' || one_of(i, 10, ['www.', '', 'm.']) || 'site' || skewed(i, 11, 5000) || '.example.org/page/' || (h(i, 12) % 1000) END AS referrer,
    'Mozilla/5.0 (' || one_of(u, 13, ['Linux; Android 15', 'iPhone; CPU iPhone OS 19_1', 'Windows NT 10.0; Win64; x64', 'Macintosh; Intel Mac OS X 15_2'])
      || ') AppleWebKit/537.36 Chrome/' || (120 + h(u, 14) % 30) || '.0' || CASE WHEN h(u, 15) % 50 = 0 THEN ' ExampleBot/2.1' ELSE '' END AS user_agent,
    one_of(u, 16, ['CN', 'US', 'DE', 'BR', 'IN', 'JP', 'FR', 'TR', 'NG', 'SE', 'MX', 'PL']) AS country,
    one_of(u, 17, ['上海', 'Austin', 'München', 'São Paulo', 'Pune', '大阪', 'Orléans', 'İzmir', 'Lagos', 'Malmö']) || '-' || (h(u, 18) % 300) AS city,
    CASE WHEN kind = 'search' THEN one_of(i, 19, ['Running Shoes', '蓝牙耳机', 'Kaffeemühle', 'USB-C cable', 'Чайник', 'CAFÉ filtre', 'desk lamp']) || ' ' || skewed(i, 20, 20000) END AS phrase,
    skewed(i, 21, 200000)::INT AS product_id,
    CASE WHEN kind = 'buy' THEN (h(i, 22) % 90000 / 100)::DECIMAL(12, 2) END AS amount,
    (1 + skewed(i, 23, 4000000)) / 1000.0 AS latency,
    '{"campaign":"c' || skewed(i, 24, 300) || '","position":' || (h(i, 25) % 40) || ',"page":{"lang":"' || one_of(u, 26, ['zh', 'en', 'de', 'pt']) || '","dark":' || (h(u, 27) % 2 = 0) || '}}' AS props,
    {'os': one_of(u, 13, ['Android', 'iOS', 'Windows', 'macOS']), 'model': 'model-' || skewed(u, 28, 900), 'width': (320 + h(u, 29) % 20 * 80)::INT} AS device,
    [ 'tag' || skewed(i + k * 1000003, 30, 500) FOR k IN range(h(i, 31) % 4) ] AS tags,
    MAP {'arm': one_of(u, 32, ['control', 'blue', 'green']), 'app': '7.' || (h(u, 33) % 12)} AS attrs,
    CASE WHEN kind IN ('cart', 'buy') THEN [ {'sku': skewed(i + k * 1000003, 34, 200000)::INT, 'qty': (1 + h(i + k, 35) % 3)::INT, 'price': (h(i + k, 36) % 30000 / 100)::DECIMAL(10, 2)} FOR k IN range(1 + h(i, 37) % 4) ] END AS items
  FROM (
    SELECT i, skewed(i, 1, greatest(${ROWS} * 2, 100)) AS u, (i % ${ROWS}) * 86400000 // ${ROWS} AS ms,
      one_of(i, 3, ['view', 'click', 'search', 'cart', 'buy']) AS kind
    FROM range(${DAY} * ${ROWS}, (${DAY} + 1) * ${ROWS}) t(i)
  )
) TO '${FILE}' (COMPRESSION zstd, ROW_GROUP_SIZE 500000);
