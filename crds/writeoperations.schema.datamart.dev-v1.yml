# Generated from dev.datamart.api by `mvn test -Dtest=GeneratedFilesTest,CommandsPageTest -Dgenerate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "writeoperations.schema.datamart.dev"
spec:
  group: "schema.datamart.dev"
  names:
    kind: "WriteOperation"
    categories:
    - "datamart"
    plural: "writeoperations"
    shortNames:
    - "wop"
    singular: "writeoperation"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec..name"
      name: "Table"
      type: "string"
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    - jsonPath: ".status.upserted"
      name: "Upserted"
      type: "integer"
    - jsonPath: ".status.deleted"
      name: "Deleted"
      type: "integer"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.message"
      name: "Message"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "One commit of upserts and deletes into one or several LogicalTables and SnapshotTables, used like a Job: create it, wait for the condition Open, fill the load tables that the status names, and set spec.state to Commit."
        properties:
          spec:
            description: "What is wanted. The operator never writes here."
            properties:
              author:
                description: "Who writes, for the commit log: the name of the user who makes the request, or absent. Set it with spec.state at the latest."
                maxLength: 253
                type: "string"
              columns:
                description: "The columns that the rows give, if not all. Required for a Patch. Set it with spec.state at the latest."
                items:
                  maxLength: 128
                  pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                  type: "string"
                maxItems: 1000
                minItems: 1
                type: "array"
              comment:
                description: "What the commit is for, for the commit log, which readers see. Set it with spec.state at the latest."
                maxLength: 1024
                type: "string"
              cursor:
                description: "Stored with the commit, and shown by t_commits. Set it with spec.state at the latest."
                properties:
                  name:
                    description: "Tells this extract from others into the same table."
                    maxLength: 1024
                    minLength: 1
                    type: "string"
                  value:
                    description: "The highest value read: a number, or a time that sorts as text. Default: none, so the next run reads all."
                    maxLength: 64
                    type: "string"
                required:
                - "name"
                type: "object"
              dryRun:
                description: "The commit makes every check, and then ends as Aborted with the counts that it would have had. Immutable. Default: false."
                type: "boolean"
              expectedRows:
                description: "How many rows were loaded, repeats included; another count fails the commit. Set it with spec.state at the latest."
                maximum: 1.0E15
                minimum: 0.0
                type: "integer"
              failure:
                description: "With state Abort, why the writer gave up. The operation then ends as Failed. This goes into logs, so it must quote no row."
                maxLength: 1024
                type: "string"
              heartbeatTimeout:
                description: "Promises that the writer gives the annotation schema.datamart.dev/heartbeat a new value several times within this time. When it stops before the commit, the operation fails. Default: no heartbeat."
                maxLength: 64
                type: "string"
              id:
                description: "If the log has a commit with this id, nothing is written, and the operation ends as Committed with that commit's cn and counts. It may then never open. Immutable."
                maxLength: 253
                minLength: 1
                type: "string"
              intake:
                description: "The Datasource that the writer loads; the operator carries the rows to the others. Immutable. Default: the table's first."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                type: "string"
              maxDeleted:
                description: "How many rows the commit may delete: a number, or a percentage of the table such as 20%. Default: any, but a Replace fails if it would empty the table, or delete more than half of it and more than ten rows. Set it with spec.state at the latest."
                maxLength: 64
                pattern: "^([0-9]{1,15}|(100|[0-9]{1,2})%)$"
                x-kubernetes-int-or-string: true
              missing:
                description: "For a Merge or Replace, what a column outside spec.columns does in an existing row. Keep: it keeps its value. Reset: it gets its default. Default: the commit fails if it would change. Set it with spec.state at the latest."
                enum:
                - "Keep"
                - "Reset"
                type: "string"
              mode:
                description: "Merge (default): each loaded row upserts or deletes its key. Replace: the batch is the whole table, so absent keys are deleted. Patch: each row has the key and spec.columns, the other columns keep their values, and an absent key fails the batch. Erase: each row is a key with sys_op 1, and all its versions go for good; the table needs allowErase. History: each row also has sys_valid_from and sys_valid_to, and becomes a version of a table that never had a row. Immutable."
                enum:
                - "Merge"
                - "Replace"
                - "Patch"
                - "Erase"
                - "History"
                type: "string"
              spareKeys:
                description: "For a Replace: a row with sys_op 1 names a key to leave as it is, unless another row upserts it. Immutable. Default: false."
                type: "boolean"
              state:
                description: "Open (default), then Commit or Abort. It never goes back. Commit only once the condition Open is true."
                enum:
                - "Open"
                - "Commit"
                - "Abort"
                type: "string"
              table:
                description: "The table to write, unless spec.tables lists several. Immutable."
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
              tables:
                description: "The tables to write in one commit, all of one schema. In place of table, intake, mode, columns, missing, expectedRows, maxDeleted, where, spareKeys and cursor."
                items:
                  properties:
                    columns:
                      description: "As spec.columns, for this table."
                      items:
                        maxLength: 128
                        pattern: "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$"
                        type: "string"
                      maxItems: 1000
                      minItems: 1
                      type: "array"
                    cursor:
                      description: "As spec.cursor, for this table."
                      properties:
                        name:
                          description: "Tells this extract from others into the same table."
                          maxLength: 1024
                          minLength: 1
                          type: "string"
                        value:
                          description: "The highest value read: a number, or a time that sorts as text. Default: none, so the next run reads all."
                          maxLength: 64
                          type: "string"
                      required:
                      - "name"
                      type: "object"
                    expectedRows:
                      description: "As spec.expectedRows, for this table."
                      maximum: 1.0E15
                      minimum: 0.0
                      type: "integer"
                    intake:
                      description: "As spec.intake, for this table."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                      type: "string"
                    kind:
                      description: "LogicalTable or SnapshotTable. Immutable."
                      enum:
                      - "LogicalTable"
                      - "SnapshotTable"
                      type: "string"
                    maxDeleted:
                      description: "As spec.maxDeleted, for this table."
                      maxLength: 64
                      pattern: "^([0-9]{1,15}|(100|[0-9]{1,2})%)$"
                      x-kubernetes-int-or-string: true
                    missing:
                      description: "As spec.missing, for this table."
                      enum:
                      - "Keep"
                      - "Reset"
                      type: "string"
                    mode:
                      description: "As spec.mode, for this table."
                      enum:
                      - "Merge"
                      - "Replace"
                      - "Patch"
                      - "Erase"
                      - "History"
                      type: "string"
                    name:
                      description: "The resource's name. Immutable."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                      type: "string"
                    spareKeys:
                      description: "As spec.spareKeys, for this table."
                      type: "boolean"
                    where:
                      description: "As spec.where, for this table."
                      items:
                        maxLength: 512
                        pattern: "^ *[A-Za-z][A-Za-z0-9_]* *[<=>]"
                        type: "string"
                      maxItems: 16
                      minItems: 1
                      type: "array"
                  required:
                  - "kind"
                  - "name"
                  type: "object"
                  x-kubernetes-validations:
                  - fieldPath: ".kind"
                    message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                    rule: "self.kind == oldSelf.kind"
                  - fieldPath: ".intake"
                    message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                    rule: "has(self.intake) == has(oldSelf.intake) && (!has(self.intake) || self.intake == oldSelf.intake)"
                  - fieldPath: ".mode"
                    message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                    rule: "has(self.mode) == has(oldSelf.mode) && (!has(self.mode) || self.mode == oldSelf.mode)"
                  - fieldPath: ".where"
                    message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                    rule: "has(self.where) == has(oldSelf.where) && (!has(self.where) || self.where == oldSelf.where)"
                  - fieldPath: ".spareKeys"
                    message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                    rule: "has(self.spareKeys) == has(oldSelf.spareKeys) && (!has(self.spareKeys) || self.spareKeys == oldSelf.spareKeys)"
                maxItems: 64
                minItems: 1
                type: "array"
                x-kubernetes-list-map-keys:
                - "name"
                x-kubernetes-list-type: "map"
              timeout:
                description: "How long it may stay open before it is aborted. Default: 1h."
                maxLength: 64
                type: "string"
              ttlAfterFinished:
                description: "How long after its end this resource is deleted. Default: 24h."
                maxLength: 64
                type: "string"
              valuesChecked:
                description: "Says that the writer checks its values against the declared types, so that the load tables need no wider ones. Loading is then faster, and the server may round what does not fit. Read when the operation opens. Default: false."
                type: "boolean"
              where:
                description: "For a Replace, conditions such as day=2026-01-31, with = < <= > or >=. Only the rows that meet them all are replaced, a loaded row outside fails the batch, and maxDeleted counts within them. Immutable."
                items:
                  maxLength: 512
                  pattern: "^ *[A-Za-z][A-Za-z0-9_]* *[<=>]"
                  type: "string"
                maxItems: 16
                minItems: 1
                type: "array"
            type: "object"
            x-kubernetes-validations:
            - fieldPath: ".table"
              message: "is required, unless spec.tables lists the tables"
              rule: "has(self.tables) || has(self.table)"
            - fieldPath: ".table"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.tables) || self.table == oldSelf.table"
            - fieldPath: ".tables"
              message: "takes the place of table, intake, mode, columns and expectedRows: give those in each entry"
              rule: "!has(self.tables) || !(has(self.table) || has(self.intake) || has(self.mode) || has(self.columns) || has(self.expectedRows))"
            - fieldPath: ".missing"
              message: "belongs in each entry of spec.tables: move it there"
              rule: "!has(self.missing) || !has(self.tables)"
            - fieldPath: ".maxDeleted"
              message: "belongs in each entry of spec.tables: move it there"
              rule: "!has(self.maxDeleted) || !has(self.tables)"
            - fieldPath: ".tables"
              message: "must keep its entries and their order: put them back, or create another resource"
              rule: "!has(self.tables) || (has(oldSelf.tables) && self.tables.map(t, t.name) == oldSelf.tables.map(t, t.name))"
            - fieldPath: ".intake"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.intake) == has(oldSelf.intake) && (!has(self.intake) || self.intake == oldSelf.intake)"
            - fieldPath: ".mode"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.mode) == has(oldSelf.mode) && (!has(self.mode) || self.mode == oldSelf.mode)"
            - fieldPath: ".state"
              message: "cannot change once it is Commit or Abort: create another WriteOperation"
              rule: "!has(oldSelf.state) || oldSelf.state == 'Open' || (has(self.state) && self.state == oldSelf.state)"
            - fieldPath: ".timeout"
              message: "write a duration such as 500ms, 30s, 15m, 12h, 90d, 2w, 1y or PT1H30M"
              rule: "!has(self.timeout) || self.timeout.matches('^([0-9]+(ms|s|m|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
            - fieldPath: ".ttlAfterFinished"
              message: "write a duration such as 500ms, 30s, 15m, 12h, 90d, 2w, 1y or PT1H30M"
              rule: "!has(self.ttlAfterFinished) || self.ttlAfterFinished.matches('^([0-9]+(ms|s|m|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
            - fieldPath: ".heartbeatTimeout"
              message: "write a duration such as 500ms, 30s, 15m, 12h, 90d, 2w, 1y or PT1H30M"
              rule: "!has(self.heartbeatTimeout) || self.heartbeatTimeout.matches('^([0-9]+(ms|s|m|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
            - fieldPath: ".failure"
              message: "goes only with state: Abort"
              rule: "!has(self.failure) || (has(self.state) && self.state == 'Abort')"
            - fieldPath: ".where"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.where) == has(oldSelf.where) && (!has(self.where) || self.where == oldSelf.where)"
            - fieldPath: ".spareKeys"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.spareKeys) == has(oldSelf.spareKeys) && (!has(self.spareKeys) || self.spareKeys == oldSelf.spareKeys)"
            - fieldPath: ".id"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.id) == has(oldSelf.id) && (!has(self.id) || self.id == oldSelf.id)"
            - fieldPath: ".dryRun"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.dryRun) == has(oldSelf.dryRun) && (!has(self.dryRun) || self.dryRun == oldSelf.dryRun)"
            - fieldPath: ".where"
              message: "belongs in each entry of spec.tables: move it there"
              rule: "!has(self.where) || !has(self.tables)"
            - fieldPath: ".spareKeys"
              message: "belongs in each entry of spec.tables: move it there"
              rule: "!has(self.spareKeys) || !has(self.tables)"
            - fieldPath: ".cursor"
              message: "belongs in each entry of spec.tables: move it there"
              rule: "!has(self.cursor) || !has(self.tables)"
          status:
            default:
              observedGeneration: -1
            description: "What the operator last saw and did."
            properties:
              cn:
                description: "The operation's number: when it opened, in microseconds since 1970. Its versions have it as sys_from."
                type: "integer"
              conditions:
                description: "For kubectl wait. Open: rows may be loaded. Committed: every required datasource has them. Finished: it has ended in any way, with the reason Repeated if its id was committed before, and DryRun after one that passed. Erased: an erasure's keys are gone from the views, copies and unlisted datasources too."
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
                description: "The datasources on which it was committed."
                items:
                  type: "string"
                type: "array"
              deleted:
                description: "How many current rows were deleted, or keys found by an erasure, in all tables."
                type: "integer"
              message:
                description: "What it waits for, or why it ended as it did."
                type: "string"
              observedGeneration:
                default: -1
                description: "The metadata.generation that this status is about; -1 until the operator has seen the resource."
                type: "integer"
              phase:
                description: "Queued, Open, Committing, Committed, Aborted or Failed."
                type: "string"
              sequence:
                description: "While it is queued, its place among the operations that were created in the same second: the lowest opens first."
                type: "integer"
              skipped:
                description: "The datasources that it was committed without. Each gets it when it catches up, as the table's status shows."
                items:
                  type: "string"
                type: "array"
              staging:
                description: "Where to load the rows, while a write to one table is open."
                properties:
                  cursor:
                    description: "If spec.cursor had a name when the operation opened, the value that the last commit with that name stored."
                    type: "string"
                  datasource:
                    description: "The Datasource to connect to."
                    type: "string"
                  shape:
                    description: "Under spec.valuesChecked, the columns that are in force, which a held plan may have left behind the spec's. It is for datamart load, and its form may change."
                    type: "string"
                  table:
                    description: "The table to fill, as a statement takes it. It has the declared columns, and sys_op: 0 or left out to upsert, 1 to delete."
                    type: "string"
                type: "object"
              tables:
                description: "Each of spec.tables, in their order."
                items:
                  properties:
                    deleted:
                      description: "How many of its current rows were deleted."
                      type: "integer"
                    name:
                      description: "The resource's name."
                      type: "string"
                    staging:
                      description: "Where to load its rows, while the operation is open."
                      properties:
                        cursor:
                          description: "If spec.cursor had a name when the operation opened, the value that the last commit with that name stored."
                          type: "string"
                        datasource:
                          description: "The Datasource to connect to."
                          type: "string"
                        shape:
                          description: "Under spec.valuesChecked, the columns that are in force, which a held plan may have left behind the spec's. It is for datamart load, and its form may change."
                          type: "string"
                        table:
                          description: "The table to fill, as a statement takes it. It has the declared columns, and sys_op: 0 or left out to upsert, 1 to delete."
                          type: "string"
                      type: "object"
                    target:
                      description: "As status.target, for this table."
                      properties:
                        datasources:
                          description: "The datasources that the table lists."
                          items:
                            type: "string"
                          type: "array"
                        keepDeleted:
                          description: "The table's keepDeleted."
                          type: "boolean"
                        schema:
                          description: "The table's schema."
                          type: "string"
                        table:
                          description: "The table's name in it."
                          type: "string"
                      type: "object"
                    upserted:
                      description: "How many of its rows got a new version."
                      type: "integer"
                  type: "object"
                type: "array"
              target:
                description: "The tables that it writes to, while it runs. With this it can end after their resource is deleted."
                properties:
                  datasources:
                    description: "The datasources that the table lists."
                    items:
                      type: "string"
                    type: "array"
                  keepDeleted:
                    description: "The table's keepDeleted."
                    type: "boolean"
                  schema:
                    description: "The table's schema."
                    type: "string"
                  table:
                    description: "The table's name in it."
                    type: "string"
                type: "object"
              upserted:
                description: "How many rows got a new version, in all tables."
                type: "integer"
            type: "object"
        required:
        - "spec"
        type: "object"
    selectableFields:
    - jsonPath: ".status.phase"
    served: true
    storage: true
    subresources:
      status: {}
