apiVersion: v2
name: spark-operator
description: Stands in for Kubeflow's chart, with the objects and values that a migration touches
version: 0.0.1
