# A LogicalTable keeps every version of each row.
# These two cool a replaced version within a minute, so that you can watch it happen. A real table would
# have something like coolAfter: 90d and the default, hourly schedule.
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
    # To trips_history_adp in the same database, where trips_as_of still finds it.
    - {datasource: adp, coolAfter: 1s, deleteAfter: 3y, schedule: "* * * * *"}
---
apiVersion: schema.datamart.dev/v1alpha1
kind: LogicalTable
metadata:
  name: tariffs
spec:
  schema: bikes
  description: What a minute costs
  columns:
    - {name: plan, type: VARCHAR(20)}
    - {name: per_minute, type: "DECIMAL(4,2)", nullable: false}
  primaryKey: [plan]
  datasources: [adp]
  retention:
    # To another server. tariffs_as_of then refuses the times that need those versions.
    - {datasource: adp, coolAfter: 1s, coolTo: adp-cold, deleteAfter: 3y, schedule: "* * * * *"}
