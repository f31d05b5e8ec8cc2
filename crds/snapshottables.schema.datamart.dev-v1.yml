# Generated from dev.datamart.api by `mvn test -Dtest=GeneratedFilesTest,CommandsPageTest -Dgenerate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "snapshottables.schema.datamart.dev"
spec:
  group: "schema.datamart.dev"
  names:
    kind: "SnapshotTable"
    categories:
    - "datamart"
    plural: "snapshottables"
    shortNames:
    - "snt"
    singular: "snapshottable"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      type: "string"
    - jsonPath: ".spec.datasources"
      name: "Datasources"
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.datasources[0].rows"
      name: "Rows"
      type: "integer"
    - jsonPath: ".status.datasources[0].lastWriteTime"
      name: "Written"
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Lagging\")].message"
      name: "Lagging"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A table that keeps only the current version of each row, laid out on each of its datasources."
        properties:
          spec:
            description: "What is wanted. The operator never writes here."
            properties:
              access:
                description: "Roles that get access to this table, in addition to those of the Datasource. Only grants that the operator made are ever revoked."
                properties:
                  currentReaders:
                    description: "Existing database roles that may read only the current rows: no history, change feed or log. Case matters. Default: none."
                    items:
                      maxLength: 63
                      pattern: "^[^\\x00-\\x1f\\x7f]+$"
                      type: "string"
                    maxItems: 128
                    type: "array"
                  readers:
                    description: "Existing database roles that may read the tables, with their history. Case matters. Default: none."
                    items:
                      maxLength: 63
                      pattern: "^[^\\x00-\\x1f\\x7f]+$"
                      type: "string"
                    maxItems: 128
                    type: "array"
                  writers:
                    description: "Existing database roles that may read, write proxy tables and fill load tables. Case matters. Default: none."
                    items:
                      maxLength: 63
                      pattern: "^[^\\x00-\\x1f\\x7f]+$"
                      type: "string"
                    maxItems: 128
                    type: "array"
                type: "object"
              adopt:
                description: "Whether to take over existing tables that nothing owns. Default: false, which stalls the resource as NotAdopted when it meets any."
                type: "boolean"
              allowCopyTo:
                description: "The resources of the namespace, by name, that may be filled from this one with copyFrom. Default: none."
                items:
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                  type: "string"
                maxItems: 16
                type: "array"
              allowErase:
                description: "Whether a WriteOperation with mode: Erase may remove keys with all their history, also from the views on the table. Default: false."
                type: "boolean"
              clickhouse:
                description: "The order and codecs on ClickHouse."
                properties:
                  codecs:
                    description: "Compression of single columns. A change applies to parts as they are written or merged. Default: the server's."
                    items:
                      properties:
                        codec:
                          description: "One codec or a chain, such as 'Delta, ZSTD(3)', of NONE, LZ4, LZ4HC, ZSTD, Delta, DoubleDelta, Gorilla, FPC, GCD, T64."
                          maxLength: 64
                          type: "string"
                        column:
                          description: "A declared column."
                          maxLength: 128
                          pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                          type: "string"
                      required:
                      - "codec"
                      - "column"
                      type: "object"
                    maxItems: 1000
                    type: "array"
                    x-kubernetes-list-map-keys:
                    - "column"
                    x-kubernetes-list-type: "map"
                  orderBy:
                    description: "The columns that rows are sorted by, before the key. None may be nullable. Default: only the key."
                    items:
                      maxLength: 128
                      pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                      type: "string"
                    maxItems: 32
                    type: "array"
                type: "object"
              columns:
                description: "The table's columns. They are matched by name, so reordering them changes nothing."
                items:
                  properties:
                    default:
                      description: "The value for rows that give none: a literal of the column's type in a quoted string, such as \"0\" or \"2026-01-31\", and never an expression. Default: none."
                      maxLength: 4096
                      type: "string"
                    defaultFunction:
                      description: "In place of default: Now for a TIME, TIMESTAMP or TIMESTAMPTZ, Today for a DATE, both in UTC, or RandomUuid for a UUID. All datasources get the same value. Default: none."
                      enum:
                      - "Now"
                      - "Today"
                      - "RandomUuid"
                      type: "string"
                    description:
                      description: "Becomes the column's comment. Default: none."
                      maxLength: 4096
                      type: "string"
                    max:
                      description: "The greatest value in a current row, for a number, date or time. Default: none."
                      maxLength: 64
                      x-kubernetes-int-or-string: true
                    min:
                      description: "The least value in a current row, for a number, date or time. Default: none."
                      maxLength: 64
                      x-kubernetes-int-or-string: true
                    name:
                      description: "The column's name, folded to lower case unless a ProxyTable has it in double quotes. Except in a ProxyTable, the layout reserves sys_from, sys_to, sys_op, sys_close_date, sign and bucket_id."
                      maxLength: 128
                      pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                      type: "string"
                    nativeType:
                      description: "What the column is stored as, for each DBMS. The type field still says how values travel, and as VARCHAR any native type can. Default: the layout's own type."
                      properties:
                        clickhouse:
                          description: "On ClickHouse, such as UUID or LowCardinality(String). The nullable field adds Nullable."
                          maxLength: 4096
                          type: "string"
                        postgresql:
                          description: "On PostgreSQL and Greenplum, such as uuid, char(2), timestamp(3) or an enum's name. A name without a schema is looked up in the table's, and then in public."
                          maxLength: 253
                          type: "string"
                        tarantool:
                          description: "On Tarantool: unsigned or uuid."
                          maxLength: 64
                          type: "string"
                      type: "object"
                    nullable:
                      description: "Whether the column takes NULL. Default: true, except that a key column never does."
                      type: "boolean"
                    renamedFrom:
                      description: "The column's former name, or a list of them with the latest first, so that it is renamed with its data. Without this, a new name means one column dropped and another added."
                      maxLength: 128
                      pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                      x-kubernetes-preserve-unknown-fields: true
                    type:
                      description: "BOOLEAN, SMALLINT, INT32, BIGINT, FLOAT, DOUBLE, DECIMAL(p,s), VARCHAR, VARCHAR(n), UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, JSON, BYTES, or an array such as VARCHAR[], in any case. INT, INTEGER and INT64 mean BIGINT; TEXT and LINK mean VARCHAR; CHAR(n) means VARCHAR(n). SQL's other spellings work too, such as REAL, INT4, JSONB and TIMESTAMP WITH TIME ZONE. A DECIMAL has up to 38 digits."
                      maxLength: 64
                      type: "string"
                    values:
                      description: "The only values that a current row may have, besides NULL. Not for JSON, BYTES or an array. Default: any."
                      items:
                        maxLength: 4096
                        x-kubernetes-int-or-string: true
                      maxItems: 1000
                      minItems: 1
                      type: "array"
                  required:
                  - "name"
                  - "type"
                  type: "object"
                  x-kubernetes-validations:
                  - fieldPath: ".type"
                    message: "unknown type: use BOOLEAN, SMALLINT, INT32, BIGINT, FLOAT, DOUBLE, DECIMAL(p,s), VARCHAR, VARCHAR(n), UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, JSON, BYTES, or an array such as VARCHAR[]"
                    rule: "self.type.replace(' ', '').matches('(?i)^(BOOL|BOOLEAN|INT|INT32|INT64|INTEGER|BIGINT|FLOAT|DOUBLE|TEXT|LINK|UUID|DATE|JSON|BYTES|VARCHAR|(VAR)?CHAR[(][0-9]+[)]|TIME(STAMP(TZ)?)?([(][0-6][)])?|(DECIMAL|NUMERIC)[(][0-9]+(,[0-9]+)?[)])$') || self.type.matches('(?i)^ *(SMALLINT|INT[1248]|REAL|FLOAT[3468]|DOUBLE|STRING|CHAR *(ACTER|VAR)|N(VAR)?CHAR|TIME.*ZONE|DATETIME|DEC *[(]|JSONB|BYTEA|BLOB|VARBINARY|ARRAY|.+(]|ARRAY) *$)')"
                maxItems: 1000
                minItems: 1
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              copyFrom:
                description: "Another table of the namespace, with every version of which this one is filled when it is first made. That one must name this one in allowCopyTo. Later it does nothing. Default: the table starts empty."
                properties:
                  kind:
                    description: "LogicalTable or SnapshotTable."
                    enum:
                    - "LogicalTable"
                    - "SnapshotTable"
                    type: "string"
                  name:
                    description: "The resource's name."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                required:
                - "kind"
                - "name"
                type: "object"
              datasources:
                description: "The Datasources of this namespace that hold the table. Removing one follows deletionPolicy."
                items:
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                  type: "string"
                maxItems: 16
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "set"
              deletionPolicy:
                description: "What happens to the tables when the resource is deleted or a datasource is removed from it. Retain: they stay. Delete: they are dropped with their rows. Default: Retain."
                enum:
                - "Retain"
                - "Delete"
                type: "string"
              description:
                description: "Becomes the table's comment. Default: none."
                maxLength: 4096
                type: "string"
              distributedBy:
                description: "The key columns that decide a row's shard or segment. Default: the whole key; without a key, rows are spread at random."
                items:
                  maxLength: 128
                  pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                  type: "string"
                maxItems: 32
                type: "array"
              driftPolicy:
                description: "What happens when something else changes the tables. Repair: they are changed back. Report: the resource stalls as Drifted. Default: Repair."
                enum:
                - "Repair"
                - "Report"
                type: "string"
              droppedColumns:
                description: "Columns, no longer declared, that may be dropped with their data without further approval. Default: none."
                items:
                  maxLength: 128
                  pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                  type: "string"
                maxItems: 1000
                type: "array"
              greenplum:
                description: "Append-optimised storage on Greenplum 7. A change copies the table. Default: the heap."
                properties:
                  compression:
                    description: "none, zlib, zstd, or for columns rle_type. Default: none."
                    maxLength: 64
                    type: "string"
                  compressionLevel:
                    description: "From 1 to 9 for zlib, 19 for zstd, and 4 for rle_type. Default: 1."
                    maximum: 19.0
                    minimum: 1.0
                    type: "integer"
                  storage:
                    description: "row or column."
                    maxLength: 64
                    type: "string"
                required:
                - "storage"
                type: "object"
              indexes:
                description: "Secondary indexes; data-skipping indexes on ClickHouse. Default: none."
                items:
                  properties:
                    columns:
                      description: "The declared columns to index, in order. None may be JSON or an array."
                      items:
                        maxLength: 128
                        pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                        type: "string"
                      maxItems: 32
                      minItems: 1
                      type: "array"
                    name:
                      description: "The index's name, unique within the table and folded to lower case."
                      maxLength: 128
                      pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                      type: "string"
                    unique:
                      description: "Whether two current rows with the same values in these columns are refused. A row with NULL in one of them equals no other. Default: false."
                      type: "boolean"
                  required:
                  - "columns"
                  - "name"
                  type: "object"
                maxItems: 64
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              keepDeleted:
                description: "Whether a deleted row stays in the table, marked with sys_op 1. Default: false."
                type: "boolean"
              management:
                description: "What the operator writes. Full: structure and rows. Schema: structure only, while something else moves the rows. Observe: nothing; it compares and reports. Default: Full."
                enum:
                - "Full"
                - "Schema"
                - "Observe"
                type: "string"
              partitionBy:
                description: "Partitions on PostgreSQL, Greenplum 7 and ClickHouse, made as rows need them, up to 1000. Except on ClickHouse, a change copies the table. Default: none."
                properties:
                  column:
                    description: "A DATE, TIMESTAMP or TIMESTAMPTZ column that is not nullable. It need not be in the key."
                    maxLength: 128
                    pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                    type: "string"
                  every:
                    description: "How long a partition is: day, week, month or year. Weeks start on Monday, and days in UTC."
                    maxLength: 64
                    type: "string"
                required:
                - "column"
                - "every"
                type: "object"
              primaryKey:
                description: "The columns that identify a row, in order. None may be JSON or BYTES. Only a ProxyTable that is not on Tarantool can do without."
                items:
                  maxLength: 128
                  pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                  type: "string"
                maxItems: 32
                minItems: 1
                type: "array"
              requireApproval:
                description: "Which plans wait in status.plan for the annotation schema.datamart.dev/approve. Risky: those that can lose data, or rewrite or block a filled table. Always: all. Never: none, even if data is lost. Default: Risky."
                enum:
                - "Risky"
                - "Always"
                - "Never"
                type: "string"
              requiredDatasources:
                description: "Those of spec.datasources that every commit needs. Any other is skipped while it fails, and catches up by itself. Default: all."
                items:
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                  type: "string"
                maxItems: 16
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "set"
              schema:
                description: "The logical database: a schema on PostgreSQL and Greenplum, a database on ClickHouse, the start of space names on Tarantool. Created when missing. Folded to lower case; has no __ and does not end in _. Immutable."
                maxLength: 128
                pattern: "^[A-Za-z](_?[A-Za-z0-9])*$"
                type: "string"
              shareWithViews:
                description: "Other schemas of the namespace whose materialized views may read this table, whatever its access. Default: none."
                items:
                  maxLength: 128
                  pattern: "^[A-Za-z](_?[A-Za-z0-9])*$"
                  type: "string"
                maxItems: 64
                type: "array"
              tableName:
                description: "The name that the physical tables' names start with, folded to lower case. Immutable. Default: the resource's name with - and . as _."
                maxLength: 128
                pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                type: "string"
            required:
            - "columns"
            - "datasources"
            - "primaryKey"
            - "schema"
            type: "object"
            x-kubernetes-validations:
            - fieldPath: ".schema"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "self.schema == oldSelf.schema"
            - fieldPath: ".tableName"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.tableName) ? has(oldSelf.tableName) && self.tableName == oldSelf.tableName : !has(oldSelf.tableName)"
            - fieldPath: ".primaryKey"
              message: "names a column that is not declared: add it to spec.columns, or correct the name"
              rule: "!has(self.primaryKey) || [self.columns.map(c, c.name.lowerAscii())].all(names, self.primaryKey.all(k, k.lowerAscii() in names))"
            - fieldPath: ".distributedBy"
              message: "names a column outside the key: use only columns of spec.primaryKey"
              rule: "!has(self.distributedBy) || self.distributedBy.all(d, has(self.primaryKey) && self.primaryKey.exists(k, k.lowerAscii() == d.lowerAscii()))"
            - fieldPath: ".columns"
              message: "a column has a reserved name: rename it, since the layout uses sys_from, sys_to, sys_op, sys_close_date, sign and bucket_id"
              rule: "self.columns.all(c, !(c.name.lowerAscii() in ['sys_from', 'sys_to', 'sys_op', 'sys_close_date', 'sign', 'bucket_id']))"
            - fieldPath: ".requiredDatasources"
              message: "names a datasource that the table is not on: name some of spec.datasources"
              rule: "!has(self.requiredDatasources) || self.requiredDatasources.all(d, d in self.datasources)"
          status:
            default:
              observedGeneration: -1
            description: "What the operator last saw and did."
            properties:
              conditions:
                description: "The resource's state. Start with Ready, whose message says what is wrong."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When the condition's status last changed, in RFC 3339."
                      type: "string"
                    message:
                      description: "What happened, where, and what to do about it."
                      type: "string"
                    observedGeneration:
                      description: "The metadata.generation that the condition is about."
                      type: "integer"
                    reason:
                      description: "The cause in one word, such as Converged or InvalidSpec."
                      type: "string"
                    status:
                      description: "True, False or Unknown."
                      type: "string"
                    type:
                      description: "Ready: all is as declared. Reconciling: the operator is working or retrying. Stalled: a person must act."
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
                x-kubernetes-list-map-keys:
                - "type"
                x-kubernetes-list-type: "map"
              datasources:
                description: "The state on each datasource."
                items:
                  properties:
                    bytes:
                      description: "About how much room its tables and indexes take, on all nodes."
                      type: "integer"
                    coldRows:
                      description: "About how many versions its cold tables hold. Left out while there are none."
                      type: "integer"
                    lag:
                      description: "Present while it lacks commits, or commits go on without it."
                      properties:
                        commits:
                          description: "How many commits it lacks, counted up to 1000."
                          type: "integer"
                        since:
                          description: "When the first of those began, in RFC 3339."
                          type: "string"
                        state:
                          description: "Down: it cannot be used. Behind: it is catching up. Diverged: it needs a restore or a rebuild."
                          type: "string"
                      required:
                      - "state"
                      type: "object"
                    lastCommittedCn:
                      description: "The number of the last write committed there, in microseconds since 1970."
                      type: "integer"
                    lastWriteTime:
                      description: "When that write began, in RFC 3339."
                      type: "string"
                    message:
                      description: "What stands in the way, when they do not."
                      type: "string"
                    name:
                      description: "The Datasource's name."
                      type: "string"
                    ready:
                      description: "Whether the tables there match the spec."
                      type: "boolean"
                    rows:
                      description: "About how many rows t_actual has. Except on Tarantool, closed versions count until they are cooled."
                      type: "integer"
                    tables:
                      description: "The physical tables that the resource has there."
                      items:
                        type: "string"
                      type: "array"
                  required:
                  - "name"
                  type: "object"
                type: "array"
              handled:
                description: "The last value of each annotation that the operator has acted on."
                properties:
                  approve:
                    description: "Of schema.datamart.dev/approve, which releases a held plan."
                    type: "string"
                  rebuild:
                    description: "Of schema.datamart.dev/rebuild, which refills a datasource from another."
                    type: "string"
                  reconcile:
                    description: "Of schema.datamart.dev/reconcile, which asks for a look at the tables now."
                    type: "string"
                  runRetention:
                    description: "Of schema.datamart.dev/run-retention, which runs the retention rules now."
                    type: "string"
                  seen:
                    description: "What each annotation asks for. A request stands when a GitOps tool puts the value from Git back."
                    items:
                      properties:
                        annotation:
                          description: "The annotation's name."
                          type: "string"
                        earlier:
                          description: "Its values before that. Putting one of them back asks for nothing."
                          items:
                            type: "string"
                          type: "array"
                        value:
                          description: "Its newest value, which is the one that counts."
                          type: "string"
                      required:
                      - "annotation"
                      - "value"
                      type: "object"
                    type: "array"
                  sync:
                    description: "Of schema.datamart.dev/sync, which recomputes a materialized view now."
                    type: "string"
                  takeOver:
                    description: "Of schema.datamart.dev/take-over, which claims tables from another owner."
                    type: "string"
                type: "object"
              observedGeneration:
                default: -1
                description: "The metadata.generation that this status is about; -1 until the operator has seen the resource."
                type: "integer"
              plan:
                description: "The changes that wait for approval. Absent when there are none."
                properties:
                  dependentViews:
                    description: "The views that depend on the table."
                    items:
                      type: "string"
                    type: "array"
                  id:
                    description: "Put this in the annotation schema.datamart.dev/approve to release the plan. It changes when the steps or the tables do."
                    type: "string"
                  omittedSteps:
                    description: "How many more steps the plan has than fit here."
                    maximum: 2.147483647E9
                    minimum: 0.0
                    type: "integer"
                  steps:
                    description: "What would run, in order."
                    items:
                      properties:
                        datasource:
                          description: "The Datasource that the step runs on."
                          type: "string"
                        hazards:
                          description: "What the step risks, such as deleting data. Absent for a harmless step."
                          items:
                            type: "string"
                          type: "array"
                        statement:
                          description: "What the step runs."
                          type: "string"
                      required:
                      - "datasource"
                      - "statement"
                      type: "object"
                    type: "array"
                required:
                - "id"
                type: "object"
              retention:
                description: "The latest run of each retention rule."
                items:
                  properties:
                    cooledRows:
                      description: "Versions that the latest run moved to the cold table; so far, while it is under way."
                      type: "integer"
                    datasource:
                      description: "The datasource that the rule is for."
                      type: "string"
                    deletedRows:
                      description: "Versions that the latest run deleted for good, hot or cold."
                      type: "integer"
                    lastRun:
                      description: "When the last run that finished began, in RFC 3339."
                      type: "string"
                    movedRows:
                      description: "Cold versions that the latest run took from another datasource to coolTo."
                      type: "integer"
                    nextRun:
                      description: "When the next run is due."
                      type: "string"
                    restoredRows:
                      description: "Cold versions that the latest run brought back, since they are younger than coolAfter."
                      type: "integer"
                    unknownAgeRows:
                      description: "Closed versions that stay because they have no time. See legacyClosedBefore."
                      type: "integer"
                  required:
                  - "datasource"
                  type: "object"
                type: "array"
              sync:
                description: "MaterializedView only: what it reads, and its last sync."
                properties:
                  definedSince:
                    description: "The view's cn since which it has had this query and these columns; 0 for always. An erasure takes all history before it."
                    type: "integer"
                  deleted:
                    description: "Rows that left the result in the last sync."
                    type: "integer"
                  incremental:
                    description: "Whether a sync can compute only the rows that a commit touches."
                    type: "boolean"
                  lastErased:
                    description: "The view's cn at which it last followed an erasure."
                    type: "integer"
                  lastSync:
                    description: "When the rows were last computed, which is when the last sync began, in RFC 3339."
                    type: "string"
                  mirrorsKey:
                    description: "Whether it has one row for each key of a single logical table."
                    type: "boolean"
                  query:
                    description: "A digest of the query that sources is about."
                    type: "string"
                  reason:
                    description: "Why it can or cannot, and which indexes it lacks."
                    type: "string"
                  recomputedBecause:
                    description: "Why the last sync computed all rows. Absent if it did not."
                    type: "string"
                  sources:
                    description: "The tables that the query reads."
                    items:
                      properties:
                        cn:
                          description: "The table's last commit that the view reflects."
                          type: "integer"
                        columns:
                          description: "The columns that the query uses. A plan that drops, renames or retypes one waits."
                          items:
                            type: "string"
                          type: "array"
                        table:
                          description: "Its name, after its schema and a dot if that is another."
                          type: "string"
                      type: "object"
                    type: "array"
                  upserted:
                    description: "Rows that the last sync gave a new version."
                    type: "integer"
                type: "object"
            type: "object"
        required:
        - "spec"
        type: "object"
        x-kubernetes-validations:
        - fieldPath: ".spec.tableName"
          message: "set it, since the resource's name does not start with a letter or has more than 128 characters"
          rule: "has(self.spec.tableName) || (self.metadata.name.matches('^[a-z]') && size(self.metadata.name) <= 128)"
    served: true
    storage: true
    subresources:
      status: {}
