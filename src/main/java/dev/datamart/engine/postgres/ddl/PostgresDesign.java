package dev.datamart.engine.postgres.ddl;

import dev.datamart.engine.postgres.Flavour;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Design;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Policy;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalKey;
import dev.datamart.model.physical.PhysicalTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a declared design makes of the table that holds an entity's current rows. */
public record PostgresDesign(Shape shape, Flavour flavour) {
    /** The suffix of the {@link #firstPartition}. */
    public static final String FIRST = "none";

    /** Throws {@link InvalidSpecException} for a design that this DBMS cannot give the entity. */
    PhysicalTable applyTo(PhysicalTable plain, Entity entity) {
        if (!isDeclared()) {
            return plain;
        }
        boolean partitioned = shape.design().partitioning() != null;
        if (partitioned
                && (entity.kind() == EntityKind.PROXY_TABLE
                        || entity.policy().management() == Policy.Management.SCHEMA)) {
            throw new InvalidSpecException(
                    "spec.partitionBy",
                    "PostgreSQL and Greenplum get their partitions from the operator as it commits rows, and others write this table",
                    "remove it, or declare a SnapshotTable or LogicalTable under management: Full");
        }
        return new PhysicalTable(
                plain.name(),
                plain.columns(),
                new PhysicalKey(plain.key().name(), key(plain.key().columns())),
                plain.indexes(),
                plain.distributedBy(),
                partitioned ? PostgresLayout.PARTITIONED : flavour.storage(shape.design()),
                plain.comment());
    }

    boolean isDeclared() {
        return !flavour.supported(shape.design()).equals(Design.NONE);
    }

    /** The server wants the partition column in a key. The merge keeps the declared key unique across partitions. */
    public List<String> key(List<String> plain) {
        return Stream.concat(plain.stream(), flavour.supported(shape.design()).columns().stream())
                .distinct()
                .toList();
    }

    /** What follows the column list in CREATE TABLE, with its leading space. */
    public String clauses() {
        Partitioning partitioning = shape.design().partitioning();
        return (partitioning == null ? "" : " PARTITION BY RANGE (" + Sql.name(partitioning.column()) + ")")
                + flavour.designClauses(shape);
    }

    /** Makes a partition and attaches it. The bounds are SQL. */
    public String partition(String parent, String name, String from, String to) {
        return """
                CREATE TABLE %1$s (LIKE %2$s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING STORAGE INCLUDING GENERATED)%3$s;
                ALTER TABLE %2$s ATTACH PARTITION %1$s FOR VALUES FROM (%4$s) TO (%5$s)""".formatted(name, parent, flavour.designClauses(shape), from, to);
    }

    /** One that no row can be in. Greenplum 7.0 crashes on any query of an indexed table that has no partition yet. */
    public Optional<String> firstPartition(String parent, String name) {
        return Optional.ofNullable(shape.design().partitioning())
                .map(any -> partition(parent, name, "MINVALUE", "'0001-01-01 00:00+00'"));
    }

    /** Ends in the suffix, after the last underscore. */
    public static String partitionName(Entity entity, String suffix) {
        return Sql.name(entity.schema(), "_datamart_" + Digest.shorten(entity.table(), 30) + "_" + suffix);
    }
}
