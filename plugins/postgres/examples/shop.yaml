apiVersion: postgres.homeostat.dev/v1
kind: PostgresDatabase
metadata:
  name: shop
spec:
  database: shop
  role: shop
  grants:
    - {role: pg_monitor, privileges: [CONNECT]}
  deletionPolicy: Delete
