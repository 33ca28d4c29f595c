-- SPDX-License-Identifier: GPL-2.0
-- Inserts, an index, a join, grouping, a window and an update.
CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT, kind INTEGER, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
INSERT INTO item SELECT i, printf('item %x', i * 7919 % 10007), i % 37, i / 3.0 FROM n;
CREATE INDEX by_name ON item(name);
SELECT kind, count(*), avg(price), max(name) FROM item GROUP BY kind ORDER BY 3;
SELECT count(*) FROM item a JOIN item b ON a.name = b.name WHERE a.name LIKE '%a%';
SELECT id, sum(price) OVER (PARTITION BY kind ORDER BY id) FROM item LIMIT 100;
UPDATE item SET name = upper(name) || kind WHERE id % 3 = 0;
DROP TABLE item;
