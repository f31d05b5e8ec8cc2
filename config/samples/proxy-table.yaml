# A plain table in one datasource, which applications write directly.
apiVersion: schema.datamart.dev/v1alpha1
kind: ProxyTable
metadata:
  name: repairs
spec:
  schema: bikes
  description: Faults that the workshop has been told of
  columns:
    - {name: id, type: UUID}
    - {name: reported_on, type: DATE, nullable: false}
    - {name: fault, type: VARCHAR}
  primaryKey: [id]
  datasources: [adp]
