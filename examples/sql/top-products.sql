-- Run with: bin/flink-gpu sql examples/sql/top-products.sql
-- or on a cluster: FLINK_HOME/bin/sql-client.sh -f examples/sql/top-products.sql
-- Nothing here mentions the plugin: it is ordinary Flink SQL. Point the paths at your own files.

-- Flink's SQL client streams by default, and does not wait for inserts.
SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';
SET 'sql-client.execution.result-mode' = 'tableau';

CREATE TABLE products (product_id INT, name STRING)
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '/tmp/flink-gpu-example/products');

CREATE TABLE sales (product_id INT, sold_on DATE, quantity INT, price DECIMAL(10, 2))
WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '/tmp/flink-gpu-example/sales');

EXECUTE STATEMENT SET
BEGIN
  INSERT OVERWRITE products VALUES (1, 'kettle'), (2, 'teapot'), (3, 'mug');
  INSERT OVERWRITE sales VALUES
    (1, DATE '2024-12-30', 1, 39.00),
    (1, DATE '2025-01-06', 2, 35.50),
    (2, DATE '2025-01-07', 1, 24.99),
    (3, DATE '2025-01-07', 6, 4.25),
    (3, DATE '2025-02-11', 12, 3.95);
END;

CREATE VIEW revenue AS
SELECT name, SUM(quantity * price) AS revenue
FROM sales JOIN products USING (product_id)
WHERE sold_on >= DATE '2025-01-01'
GROUP BY name;

-- Nodes whose names start with Gpu are the plugin's.
EXPLAIN SELECT * FROM revenue ORDER BY revenue DESC, name LIMIT 2;

SELECT * FROM revenue ORDER BY revenue DESC, name LIMIT 2;
