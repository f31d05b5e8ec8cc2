# The result of a query on one datasource, stored in several.
apiVersion: schema.datamart.dev/v1alpha1
kind: MaterializedView
metadata:
  name: trips-by-station
spec:
  schema: bikes
  description: How many trips began at each station
  columns:
    - {name: station_id, type: INT32}
    - {name: trips, type: BIGINT, nullable: false}
  primaryKey: [station_id]
  sourceDatasource: adp
  query: SELECT station_id, count(*) AS trips FROM trips GROUP BY station_id
  datasources: [adp, adqm]
