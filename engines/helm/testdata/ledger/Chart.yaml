apiVersion: v2
name: ledger
description: Has random values, a certificate and hooks.
version: 0.9.0
