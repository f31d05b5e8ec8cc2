# Generated from dev.datamart.api by `mvn test -Dtest=GeneratedFilesTest,CommandsPageTest -Dgenerate`.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "datasources.schema.datamart.dev"
spec:
  group: "schema.datamart.dev"
  names:
    kind: "Datasource"
    categories:
    - "datamart"
    plural: "datasources"
    shortNames:
    - "dsrc"
    singular: "datasource"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.type"
      name: "Type"
      type: "string"
    - jsonPath: ".status.serverVersion"
      name: "Version"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A PostgreSQL, Greenplum, ClickHouse or Tarantool database that tables can be placed on, or an S3 bucket for their history, and how to log in to it. Deleting a Datasource touches no table."
        properties:
          spec:
            description: "What is wanted. The operator never writes here."
            properties:
              access:
                description: "Roles that get access to every table here. Only grants that the operator made are ever revoked."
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
              alias:
                description: "Ends the names of tables that hold history cooled from here, as adp does in orders_history_adp. Folded to lower case. Immutable. Default: the resource's name with - and . as _."
                maxLength: 253
                pattern: "^[A-Za-z0-9_]+$"
                type: "string"
              clickhouse:
                description: "Settings for ClickHouse only. Default: one node, not replicated."
                properties:
                  cluster:
                    description: "The cluster, as system.clusters names it, that tables are distributed over. Default: none, for a single node."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_.-]+$"
                    type: "string"
                  keeperPath:
                    description: "Under which path in Keeper new replicated tables go, with macros. Existing tables keep theirs. Default: /clickhouse/tables/{shard}."
                    maxLength: 253
                    pattern: "^(/[A-Za-z0-9_.{}-]+)+$"
                    type: "string"
                  replicated:
                    description: "Whether tables use the Replicated engines, which need ClickHouse Keeper or ZooKeeper. Default: false."
                    type: "boolean"
                type: "object"
              credentials:
                description: "The login. The Secret is read again on each health check, so a new password needs no restart. Required except for S3, which without it uses the pod's own identity."
                properties:
                  commandSecretName:
                    description: "The Secret with which the datamart command logs in, under the same keys, unless --secret names another. Default: secretName."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                  passwordKey:
                    description: "The Secret's key for the password. Default: password."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_.-]+$"
                    type: "string"
                  secretName:
                    description: "The Secret, in this namespace, that holds the user name and password; for S3, the access key id and the secret key."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                  usernameKey:
                    description: "The Secret's key for the user name. Default: username."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_.-]+$"
                    type: "string"
                required:
                - "secretName"
                type: "object"
              database:
                description: "The existing database to connect to. Required for PostgreSQL and Greenplum, and only for them. Immutable."
                maxLength: 63
                pattern: "^[^\\x00-\\x1f\\x7f]+$"
                type: "string"
              endpoints:
                description: "The servers, as host or host:port. PostgreSQL and Greenplum: the writable one is used. ClickHouse: every node, by its HTTP port. Tarantool: every instance. S3: one. Default port: the DBMS's usual one; for S3, 443."
                items:
                  maxLength: 260
                  pattern: "^([A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:.]+\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?$"
                  type: "string"
                maxItems: 256
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "set"
              lockTimeout:
                description: "How long a statement waits for a lock before it gives way and is tried later, from 1ms to 1h. Other queries can queue behind it that long. A commit gives way after 500ms, except to a vacuum. Default: 3s."
                maxLength: 64
                type: "string"
              maxConnections:
                description: "The size of the operator's connection pool. Default: 8."
                maximum: 256.0
                minimum: 2.0
                type: "integer"
              prefix:
                description: "ClickHouse and Tarantool only: starts the names of databases and spaces, as test does in test__shop, so that environments can share a server. Folded to lower case. Immutable. Default: none."
                maxLength: 128
                pattern: "^[A-Za-z](_?[A-Za-z0-9])*$"
                type: "string"
              retention:
                description: "The retention rule of each LogicalTable and MaterializedView here that has none of its own for this Datasource. Default: none."
                properties:
                  coolAfter:
                    description: "As in a table's rule. Default: never."
                    maxLength: 64
                    type: "string"
                  coolTo:
                    description: "As in a table's rule. Default: this Datasource."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                  deleteAfter:
                    description: "As in a table's rule. Default: never."
                    maxLength: 64
                    type: "string"
                  schedule:
                    description: "As in a table's rule. Default: every hour."
                    maxLength: 256
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "the rule does nothing: set coolAfter, deleteAfter or both"
                  rule: "has(self.coolAfter) || has(self.deleteAfter)"
                - fieldPath: ".coolTo"
                  message: "has no effect without coolAfter: set that, or remove coolTo"
                  rule: "has(self.coolAfter) || !has(self.coolTo)"
                - fieldPath: ".coolAfter"
                  message: "write an age such as 12h, 90d, 2w, 1y or PT15M; m is refused, as it reads like months"
                  rule: "!has(self.coolAfter) || self.coolAfter.matches('^([0-9]+(ms|s|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
                - fieldPath: ".deleteAfter"
                  message: "write an age such as 12h, 90d, 2w, 1y or PT15M; m is refused, as it reads like months"
                  rule: "!has(self.deleteAfter) || self.deleteAfter.matches('^([0-9]+(ms|s|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
              s3:
                description: "The bucket. Required for S3, and only for it."
                properties:
                  bucket:
                    description: "The existing bucket. Immutable."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_.-]+$"
                    type: "string"
                  prefix:
                    description: "The directory in the bucket that all files are under, such as marts/prod. Immutable. Default: none."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_][A-Za-z0-9_.=-]*(/[A-Za-z0-9_][A-Za-z0-9_.=-]*)*$"
                    type: "string"
                  region:
                    description: "The bucket's region, for which requests are signed. Default: us-east-1."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9_.-]+$"
                    type: "string"
                required:
                - "bucket"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".bucket"
                  message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                  rule: "self.bucket == oldSelf.bucket"
                - fieldPath: ".prefix"
                  message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
                  rule: "has(self.prefix) ? has(oldSelf.prefix) && self.prefix == oldSelf.prefix : !has(oldSelf.prefix)"
              tarantool:
                description: "Settings for Tarantool only. Default: those of vshard."
                properties:
                  bucketCount:
                    description: "vshard's bucket_count, from which each row's bucket_id is computed. Immutable. Default: 3000."
                    maximum: 1.0E8
                    minimum: 1.0
                    type: "integer"
                type: "object"
              tls:
                description: "How connections are protected. Default: TLS, with the server's certificate and host name verified."
                properties:
                  caSecretName:
                    description: "A Secret whose key ca.crt holds the authorities to trust, in PEM. VerifyFull only. Default: those that the JVM trusts."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                  clientSecretName:
                    description: "A Secret whose keys tls.crt and tls.key hold a client certificate and its key, in PEM. Default: none."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    type: "string"
                  mode:
                    description: "Disable: no encryption. Require: encryption, without checking the server. VerifyFull: the server's certificate and host name are checked too. A mode that the DBMS cannot honour is refused. Default: VerifyFull."
                    enum:
                    - "Disable"
                    - "Require"
                    - "VerifyFull"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".caSecretName"
                  message: "only mode VerifyFull checks the server: use that mode, or remove caSecretName"
                  rule: "!has(self.caSecretName) || !has(self.mode) || self.mode == 'VerifyFull'"
                - fieldPath: ".clientSecretName"
                  message: "mode Disable sends no certificate: use another mode, or remove clientSecretName"
                  rule: "!has(self.clientSecretName) || !has(self.mode) || self.mode != 'Disable'"
              type:
                description: "PostgreSQL, Greenplum, ClickHouse, Tarantool or S3, or Prostore's ADP, ADB, ADQM or ADG, in any case. Immutable."
                maxLength: 64
                type: "string"
            required:
            - "endpoints"
            - "type"
            type: "object"
            x-kubernetes-validations:
            - fieldPath: ".type"
              message: "unknown type: use PostgreSQL, Greenplum, ClickHouse, Tarantool or S3, or Prostore's ADP, ADB, ADQM or ADG"
              rule: "self.type.lowerAscii() in ['postgresql', 'greenplum', 'clickhouse', 'tarantool', 'adp', 'adb', 'adqm', 'adg'] || self.type.lowerAscii() == 's3'"
            - fieldPath: ".database"
              message: "is required for PostgreSQL and Greenplum: name the database to connect to"
              rule: "has(self.database) || !(self.type.lowerAscii() in ['postgresql', 'greenplum', 'adp', 'adb'])"
            - fieldPath: ".database"
              message: "is only for PostgreSQL and Greenplum: remove it, or use prefix"
              rule: "!has(self.database) || !(self.type.lowerAscii() in ['clickhouse', 'tarantool', 'adqm', 'adg'])"
            - fieldPath: ".prefix"
              message: "is only for ClickHouse and Tarantool: remove it"
              rule: "!has(self.prefix) || !(self.type.lowerAscii() in ['postgresql', 'greenplum', 'adp', 'adb'])"
            - fieldPath: ".clickhouse"
              message: "is only for ClickHouse: remove it"
              rule: "!has(self.clickhouse) || self.type.lowerAscii() in ['clickhouse', 'adqm']"
            - fieldPath: ".tarantool"
              message: "is only for Tarantool: remove it"
              rule: "!has(self.tarantool) || self.type.lowerAscii() in ['tarantool', 'adg']"
            - fieldPath: ".s3"
              message: "is required for S3, and only for it: name the bucket, or remove it"
              rule: "has(self.s3) || self.type.lowerAscii() in ['postgresql', 'greenplum', 'clickhouse', 'tarantool', 'adp', 'adb', 'adqm', 'adg']"
            - fieldPath: ".s3"
              message: "is required for S3, and only for it: name the bucket, or remove it"
              rule: "!has(self.s3) || self.type.lowerAscii() == 's3'"
            - fieldPath: ".database"
              message: "is only for PostgreSQL and Greenplum: remove it, or use prefix"
              rule: "!has(self.s3) || !has(self.database)"
            - fieldPath: ".prefix"
              message: "is only for ClickHouse and Tarantool: remove it"
              rule: "!has(self.s3) || !has(self.prefix)"
            - fieldPath: ".credentials"
              message: "is required: name the Secret with the login"
              rule: "has(self.s3) || has(self.credentials)"
            - fieldPath: ".endpoints"
              message: "S3 takes one endpoint: remove the others"
              rule: "!has(self.s3) || size(self.endpoints) == 1"
            - fieldPath: ".endpoints"
              message: "several ClickHouse nodes need a cluster: set spec.clickhouse.cluster, or list one node"
              rule: "size(self.endpoints) == 1 || !(self.type.lowerAscii() in ['clickhouse', 'adqm']) || (has(self.clickhouse) && has(self.clickhouse.cluster))"
            - fieldPath: ".lockTimeout"
              message: "write a duration such as 500ms, 30s, 15m, 12h, 90d, 2w, 1y or PT1H30M"
              rule: "!has(self.lockTimeout) || self.lockTimeout.matches('^([0-9]+(ms|s|m|h|d|w|y)|P([0-9]+Y)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+([.][0-9]+)?S)?)?)$')"
            - fieldPath: ".retention.coolTo"
              message: "is required, since this DBMS has no cold tables: name a PostgreSQL, Greenplum or S3 Datasource"
              rule: "!has(self.retention) || !has(self.retention.coolAfter) || has(self.retention.coolTo) || self.type.lowerAscii() in ['postgresql', 'greenplum', 'adp', 'adb']"
            - fieldPath: ".type"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "self.type == oldSelf.type"
            - fieldPath: ".database"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.database) ? has(oldSelf.database) && self.database == oldSelf.database : !has(oldSelf.database)"
            - fieldPath: ".alias"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.alias) ? has(oldSelf.alias) && self.alias == oldSelf.alias : !has(oldSelf.alias)"
            - fieldPath: ".prefix"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "has(self.prefix) ? has(oldSelf.prefix) && self.prefix == oldSelf.prefix : !has(oldSelf.prefix)"
            - fieldPath: ".tarantool.bucketCount"
              message: "is immutable, and cannot be set or removed later: put it back as it was, or create another resource"
              rule: "(has(self.tarantool) && has(self.tarantool.bucketCount) ? self.tarantool.bucketCount : 3000) == (has(oldSelf.tarantool) && has(oldSelf.tarantool.bucketCount) ? oldSelf.tarantool.bucketCount : 3000)"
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
              installation:
                description: "The id of the installation that serves this Datasource, and owns the tables made through it."
                type: "string"
              labelSelector:
                description: "Its label selector. Other installations leave alone what matches it and uses this Datasource."
                type: "string"
              observedGeneration:
                default: -1
                description: "The metadata.generation that this status is about; -1 until the operator has seen the resource."
                type: "integer"
              release:
                description: "That installation's namespace and name."
                type: "string"
              serverVersion:
                description: "The version that the server reports."
                type: "string"
              tls:
                description: "How the connection is protected."
                type: "string"
            type: "object"
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
