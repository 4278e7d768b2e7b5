apiVersion: v2
name: labels
type: library
version: 1.0.1
