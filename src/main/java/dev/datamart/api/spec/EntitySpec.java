package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.Annotations;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.KeyedBy;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.OneOf;
import dev.datamart.api.validation.Rules;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Policy;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields of all four kinds of entity. A kind's record lists those that it has, and inherits their schema from here.
 */
@ApiObject
@ValidationRule(value = "self.schema == oldSelf.schema", fieldPath = ".schema", message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.tableName) ? has(oldSelf.tableName) && self.tableName == oldSelf.tableName :"
                + " !has(oldSelf.tableName)",
        fieldPath = ".tableName",
        message = Rules.IMMUTABLE)
// The list of one folds the names once. Folding them for each key column exceeds the cost limit on the widest table.
@ValidationRule(
        value = "!has(self.primaryKey) || [self.columns.map(c, c.name.lowerAscii())]"
                + ".all(names, self.primaryKey.all(k, k.lowerAscii() in names))",
        fieldPath = ".primaryKey",
        message = "names a column that is not declared: add it to spec.columns, or correct the name")
@ValidationRule(
        value = "!has(self.distributedBy) || self.distributedBy.all(d, has(self.primaryKey) &&"
                + " self.primaryKey.exists(k, k.lowerAscii() == d.lowerAscii()))",
        fieldPath = ".distributedBy",
        message = "names a column outside the key: use only columns of spec.primaryKey")
public sealed interface EntitySpec permits VersionedSpec, ProxyTableSpec {
    String SYNC_INTERVAL = "5s";
    String ONE_DATASOURCE = "a ProxyTable is written directly, so it has one copy: list exactly one Datasource";

    @Required
    @Size(max = Limits.IDENTIFIER)
    @Pattern(Syntax.SCHEMA_FORM)
    @JsonPropertyDescription("The logical database: a schema on PostgreSQL and Greenplum, a database on ClickHouse,"
            + " the start of space names on Tarantool. Created when missing. Folded to lower case; has"
            + " no __ and does not end in _. Immutable.")
    @Nullable
    String schema();

    @Size(max = Limits.IDENTIFIER)
    @Pattern(Syntax.IDENTIFIER_FORM)
    @JsonPropertyDescription("The name that the physical tables' names start with, folded to lower case. Immutable."
            + " Default: the resource's name with - and . as _.")
    @Nullable
    String tableName();

    @Size(max = Limits.TEXT)
    @JsonPropertyDescription("Becomes the table's comment. Default: none.")
    @Nullable
    String description();

    @Required
    @Size(min = 1, max = Limits.COLUMNS)
    @KeyedBy("name")
    @JsonPropertyDescription("The table's columns. They are matched by name, so reordering them changes nothing.")
    @Nullable
    List<ColumnSpec> columns();

    @Size(max = Limits.KEY_COLUMNS)
    @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
    @JsonPropertyDescription("The columns that identify a row, in order. None may be JSON or BYTES. Only a ProxyTable"
            + " that is not on Tarantool can do without.")
    @Nullable
    List<String> primaryKey();

    @Size(max = Limits.KEY_COLUMNS)
    @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
    @JsonPropertyDescription("The key columns that decide a row's shard or segment. Default: the whole key; without a"
            + " key, rows are spread at random.")
    @Nullable
    List<String> distributedBy();

    @JsonPropertyDescription("Partitions on PostgreSQL, Greenplum 7 and ClickHouse, made as rows need them, up to "
            + Partitioning.LIMIT + ". Except on ClickHouse, a change copies the table. Default: none.")
    @Nullable
    PartitionSpec partitionBy();

    @JsonPropertyDescription("The order and codecs on ClickHouse.")
    @Nullable
    ClickHouseTableSpec clickhouse();

    @JsonPropertyDescription("Append-optimised storage on Greenplum 7. A change copies the table. Default: the heap.")
    @Nullable
    GreenplumTableSpec greenplum();

    @Size(max = Limits.INDEXES)
    @KeyedBy("name")
    @JsonPropertyDescription("Secondary indexes; data-skipping indexes on ClickHouse. Default: none.")
    @Nullable
    List<IndexSpec> indexes();

    @Required
    @Size(min = 1, max = Limits.DATASOURCES)
    @Items(maxLength = Limits.RESOURCE_NAME, pattern = Syntax.RESOURCE_NAME_FORM, unique = true)
    @JsonPropertyDescription(
            "The Datasources of this namespace that hold the table. Removing one follows deletionPolicy.")
    @Nullable
    List<String> datasources();

    @JsonPropertyDescription("Roles that get access to this table, in addition to those of the Datasource. Only grants"
            + " that the operator made are ever revoked.")
    @Nullable
    AccessSpec access();

    @OneOf(Policy.Management.class)
    @JsonPropertyDescription("What the operator writes. Full: structure and rows. Schema: structure only, while"
            + " something else moves the rows. Observe: nothing; it compares and reports. Default:" + " Full.")
    @Nullable
    String management();

    @OneOf(Policy.Approval.class)
    @JsonPropertyDescription("Which plans wait in status.plan for the annotation " + Annotations.APPROVE
            + ". Risky: those that can lose data, or rewrite or block a filled table. Always: all."
            + " Never: none, even if data is lost. Default: Risky.")
    @Nullable
    String requireApproval();

    @Size(max = Limits.COLUMNS)
    @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
    @JsonPropertyDescription(
            "Columns, no longer declared, that may be dropped with their data without further approval. Default: none.")
    @Nullable
    List<String> droppedColumns();

    @OneOf(Policy.Drift.class)
    @JsonPropertyDescription("What happens when something else changes the tables. Repair: they are changed back."
            + " Report: the resource stalls as Drifted. Default: Repair.")
    @Nullable
    String driftPolicy();

    @OneOf(Policy.Deletion.class)
    @JsonPropertyDescription("What happens to the tables when the resource is deleted or a datasource is removed from"
            + " it. Retain: they stay. Delete: they are dropped with their rows. Default: Retain.")
    @Nullable
    String deletionPolicy();

    @JsonPropertyDescription("Whether to take over existing tables that nothing owns. Default: false, which stalls the"
            + " resource as NotAdopted when it meets any.")
    @Nullable
    Boolean adopt();

    @Size(max = Limits.DATASOURCES)
    @KeyedBy("datasource")
    @JsonPropertyDescription("When closed versions are cooled or deleted, with at most one rule for each datasource."
            + " Current versions are never touched. Default: all history stays.")
    default @Nullable List<RetentionSpec> retention() {
        return null;
    }

    @Size(min = 1, max = Limits.DATASOURCES)
    @Items(maxLength = Limits.RESOURCE_NAME, pattern = Syntax.RESOURCE_NAME_FORM, unique = true)
    @JsonPropertyDescription(
            "Those of spec.datasources that every commit needs. Any other is skipped while it fails, and catches up by itself. Default: all.")
    default @Nullable List<String> requiredDatasources() {
        return null;
    }

    @JsonPropertyDescription("Whether a deleted row stays in the table, marked with sys_op 1. Default: false.")
    default @Nullable Boolean keepDeleted() {
        return null;
    }

    @Required
    @Size(min = 1, max = Limits.QUERY)
    @JsonPropertyDescription("One SELECT, in the dialect of sourceDatasource, over tables and views of the same schema"
            + " by their plain names, and those of another as schema.table if their shareWithViews allows it."
            + " It returns the declared columns.")
    default @Nullable String query() {
        return null;
    }

    @Required
    @Size(max = Limits.RESOURCE_NAME)
    @Pattern(Syntax.RESOURCE_NAME_FORM)
    @JsonPropertyDescription("The PostgreSQL or Greenplum Datasource that the query runs on.")
    default @Nullable String sourceDatasource() {
        return null;
    }

    @Size(min = 1, max = Limits.VIEW_SOURCES)
    @JsonPropertyDescription(
            "The only resources that the query may read. The view's author needs the verb read on each."
                    + " Default: any, and the author needs read on all tables and views of the namespace.")
    default @Nullable List<SourceReference> sources() {
        return null;
    }

    @Size(max = Limits.WORD)
    @JsonPropertyDescription(
            "The shortest time between two syncs, such as 30s or 15m. Default: " + EntitySpec.SYNC_INTERVAL + ".")
    default @Nullable String syncInterval() {
        return null;
    }

    @JsonPropertyDescription(
            "Whether the view has t_as_of, t_versions, t_changes and t_commits, for its readers and writers. Default: false.")
    default @Nullable Boolean exposeHistory() {
        return null;
    }

    @JsonPropertyDescription(
            "Whether a WriteOperation with mode: Erase may remove keys with all their history, also from the views on the table. Default: false.")
    default @Nullable Boolean allowErase() {
        return null;
    }

    @Size(max = Limits.SCHEDULE)
    @JsonPropertyDescription(
            "Five cron fields, in UTC, for when the view is recomputed although no source has had a commit. Default: hourly if its result can change without one, and otherwise never.")
    default @Nullable String schedule() {
        return null;
    }

    @Size(max = Limits.SHARED_SCHEMAS)
    @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.SCHEMA_FORM)
    @JsonPropertyDescription(
            "Other schemas of the namespace whose materialized views may read this table, whatever its access. Default: none.")
    default @Nullable List<String> shareWithViews() {
        return null;
    }

    @JsonPropertyDescription(
            "Another table of the namespace, with every version of which this one is filled when it is first made."
                    + " That one must name this one in allowCopyTo. Later it does nothing. Default: the table starts empty.")
    default @Nullable TableReference copyFrom() {
        return null;
    }

    @Size(max = Limits.COPIES)
    @Items(maxLength = Limits.RESOURCE_NAME, pattern = Syntax.RESOURCE_NAME_FORM)
    @JsonPropertyDescription(
            "The resources of the namespace, by name, that may be filled from this one with copyFrom. Default: none.")
    default @Nullable List<String> allowCopyTo() {
        return null;
    }
}
