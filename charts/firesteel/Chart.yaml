apiVersion: v2
name: firesteel
description: A Kubernetes operator for Spark applications, with a native engine for Rust and R
type: application
version: 0.1.0
appVersion: 0.1.0
# R runs in a sidecar container, which is on by default from this version.
kubeVersion: ">=1.29.0-0"
keywords: [spark, operator, sparkr]
