# Keeps every version of each row. On adp, old versions move to adp-cold and are deleted in the end.
apiVersion: schema.datamart.dev/v1alpha1
kind: LogicalTable
metadata:
  name: trips
spec:
  schema: bikes
  description: Every trip on a hired bike, with its corrections
  columns:
    - {name: id, type: BIGINT}
    - {name: station_id, type: INT32, nullable: false, description: Where the trip began}
    - {name: started_at, type: TIMESTAMP, nullable: false}
    - {name: minutes, type: INT32, nullable: false, default: "0"}
    - {name: fare, type: "DECIMAL(8,2)"}
  primaryKey: [id]
  indexes:
    - {name: by_station, columns: [station_id]}
  datasources: [adp, adqm, adg]
  retention:
    - {datasource: adp, coolAfter: 30d, coolTo: adp-cold, deleteAfter: 3y}
