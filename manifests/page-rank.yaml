# Ranks pages by their links, and saves a checkpoint every five iterations: on a cluster to a claim that
# the operator makes, and under `firesteel run` to the folder `checkpoints` beside this file.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: page-rank
spec:
  type: Rust
  mainClass: PageRank
  arguments: [data/links.txt, "20"]
  checkpoint:
    volumeClaimTemplate:
      spec:
        # With ReadWriteMany, the pods may spread over several nodes.
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 1Gi
  restartPolicy:
    type: OnFailure
    onFailureRetries: 2
  driver:
    coreRequest: 100m
    memory: 128m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 256m
