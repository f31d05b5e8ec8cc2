# Keeps only the current version of each row.
apiVersion: schema.datamart.dev/v1alpha1
kind: SnapshotTable
metadata:
  name: stations
spec:
  schema: bikes
  description: The docking stations as they are now
  columns:
    - {name: id, type: INT32}
    - {name: name, type: VARCHAR(100), nullable: false}
    - {name: free_docks, type: INT32, nullable: false}
  primaryKey: [id]
  datasources: [adp, adg]
