# Prints the ten most frequent words of a text. The data folder is beside this file, and in the images.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: word-count
spec:
  type: Rust
  mainClass: WordCount
  arguments: [data/fire.txt]
  driver:
    coreRequest: 100m
    memory: 128m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 256m
