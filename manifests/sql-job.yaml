# Prints how many pages link to each page. The data folder is beside this file, and in the images.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: sql-job
spec:
  type: SQL
  source: |
    CREATE TEMPORARY VIEW links (source STRING, target STRING)
    USING csv OPTIONS (path 'data/links.txt', sep ' ', comment '#');

    SELECT target, count(*) AS links FROM links
    GROUP BY target HAVING links >= :least ORDER BY target;
  arguments: [--format=csv, least=2]
  driver:
    coreRequest: 100m
    memory: 128m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 256m
