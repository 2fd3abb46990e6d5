spark:
  serviceAccount:
    annotations: {}
