-- A key table holds one row for each value of its primary key.
CREATE TABLE orders (id BIGINT, customer STRING, status STRING, total DECIMAL(8, 2))
TBLPROPERTIES ('primary-key' = 'id', 'bucket' = '2');

INSERT INTO orders VALUES
  (1, 'Ada', 'new', 120.00),
  (2, 'Grace', 'new', 35.50),
  (3, 'Edsger', 'new', 99.90);

-- Writing a key again replaces its row. This upsert changes orders 1 and 3, and adds order 4.
INSERT INTO orders VALUES
  (1, 'Ada', 'shipped', 120.00),
  (3, 'Edsger', 'paid', 89.90),
  (4, 'Barbara', 'new', 12.25);

-- No file was rewritten: a query merges the old files and the new as it reads them.
SELECT * FROM orders ORDER BY id;

-- A filter sees only the newest row of each key, so orders 1 and 3 are no longer new.
SELECT id, customer, total FROM orders WHERE status = 'new' ORDER BY id;

-- Each commit is a snapshot that can still be read. This is the table before the upsert.
SELECT * FROM orders VERSION AS OF 1 ORDER BY id;

-- The history is a table too.
SELECT snapshot_id, commit_kind, commit_time, delta_record_count
FROM `orders$snapshots` ORDER BY snapshot_id;

-- A tag names a version, and keeps it when its snapshot expires.
CALL sys.create_tag(table => 'orders', tag => 'monday');

-- These statements write only the rows that they change.
UPDATE orders SET status = 'paid' WHERE id = 4;

DELETE FROM orders WHERE customer = 'Grace';

SELECT id, tagged.status AS monday, today.status AS today
FROM orders VERSION AS OF 'monday' tagged LEFT JOIN orders today USING (id) ORDER BY id;

-- Any table can tell what each commit changed, with the rows before and after. Nothing was turned
-- on for this, and nothing more was written: the changes are worked out as they are read.
SELECT _commit_version, _change_type, id, customer, status, total
FROM `orders$changes` WITH ('startingVersion' = 2) ORDER BY _commit_version, id, _change_type DESC;

-- Other merge engines combine the rows of a key. This table sums, and stores its files as ORC.
CREATE TABLE sales (customer STRING, spent DECIMAL(10, 2))
TBLPROPERTIES ('primary-key' = 'customer', 'bucket' = '1', 'file.format' = 'orc',
  'merge-engine' = 'aggregation', 'fields.spent.aggregate-function' = 'sum');

INSERT INTO sales SELECT customer, total FROM orders;

-- A schema changes without rewriting files: old ones are matched by column id.
ALTER TABLE sales RENAME COLUMN spent TO lifetime_total;

INSERT INTO sales VALUES ('Ada', 30.00);

SELECT * FROM sales ORDER BY customer;

-- A log table stores Arrow files, of which a query or a stream fetches only the columns and the
-- record batches that it needs.
CREATE TABLE clicks (at TIMESTAMP, customer STRING, page STRING)
TBLPROPERTIES ('table.log.format' = 'arrow', 'table.statistics.columns' = 'at',
  'table.log.ttl' = '7 d');

INSERT INTO clicks VALUES
  (TIMESTAMP '2025-03-03 09:00:00', 'Ada', '/engines'),
  (TIMESTAMP '2025-03-03 09:05:00', 'Grace', '/compilers');

SELECT customer, page FROM clicks WHERE at > TIMESTAMP '2025-03-03 09:01:00';
