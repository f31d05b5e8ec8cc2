package dev.datamart.engine.greenplum;

import dev.datamart.engine.postgres.Flavour;
import dev.datamart.engine.postgres.client.Product;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.ddl.SurroundingSteps;
import dev.datamart.model.Column;
import dev.datamart.model.Design;
import dev.datamart.model.Index;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The versions of Greenplum: 6 is built on PostgreSQL 9.4, and 7 on PostgreSQL 12. */
enum Greenplum implements Flavour {
    V6("""
            CASE c.relstorage WHEN 'h' THEN '' WHEN 'a' THEN 'ao_row' WHEN 'c' THEN 'ao_column'
                              ELSE 'table with external storage' END"""),
    V7("coalesce((SELECT nullif(m.amname::text, 'heap') FROM pg_am m WHERE m.oid = c.relam), '')");

    private static final String COLUMNAR = "ao_column";
    private static final Set<String> APPEND_OPTIMISED = Set.of("ao_row", COLUMNAR);
    private static final Pattern SEGMENT =
            Pattern.compile("\\s*\\((?:seg-?\\d+|entry db)[^()]*\\)|\\s+(?:slice\\d+ )?\\S+:\\d+ pid=\\d+");

    private final String storageSql;

    Greenplum(String storageSql) {
        this.storageSql = storageSql;
    }

    @Override
    public Flavour recognise(Product server) {
        server.require(Product.GREENPLUM, 6);
        return server.major() == 6 ? V6 : V7;
    }

    @Override
    public PhysicalTable place(
            PhysicalTable plain, List<String> distributedBy, boolean cold, Optional<PhysicalTable> existing) {
        // Version 6 allows no key on an append-optimised table.
        String fresh = cold && this != V6 ? COLUMNAR : "";
        return plain.placed(
                distributedBy,
                existing.map(table -> APPEND_OPTIMISED.contains(table.storage()) ? table.storage() : plain.storage())
                        .orElse(fresh));
    }

    /** Names the heap too, because a database or a role can have another default. */
    @Override
    public String tableClauses(List<String> distributedBy, String storage) {
        String options = storage.equals(COLUMNAR)
                ? "appendonly=true, orientation=column, compresstype=zlib, compresslevel=1"
                : "appendonly=false";
        return " WITH (" + options + ") " + distribution(distributedBy);
    }

    @Override
    public String designClauses(Shape shape) {
        Design.Storage storage = shape.design().storage();
        if (storage == null) {
            return tableClauses(shape.distributedBy(), "");
        }
        return " WITH (appendonly=true, orientation=%s, compresstype=%s%s) %s"
                .formatted(
                        storage.columnar() ? "column" : "row",
                        storage.compression(),
                        storage.compression().equals("none") ? "" : ", compresslevel=" + storage.level(),
                        distribution(shape.distributedBy()));
    }

    @Override
    public Design supported(Design design) {
        Design own = new Design(design.partitioning(), List.of(), Map.of(), design.storage());
        if (this == V6 && !own.equals(Design.NONE)) {
            throw new InvalidSpecException(
                    design.storage() == null ? "spec.partitionBy" : "spec.greenplum",
                    "Greenplum 6 attaches no partitions, and allows no key on an append-optimised table",
                    "remove it, or use Greenplum 7");
        }
        return own;
    }

    @Override
    public String storage(Design design) {
        return design.storage() == null ? "" : design.storage().columnar() ? COLUMNAR : "ao_row";
    }

    @Override
    public String batchClauses(List<String> distributedBy) {
        return tableClauses(distributedBy, "");
    }

    /** ORCA would ignore the choice of joins and scans that keeps a batch's cost apart from its table's size. */
    @Override
    public String settings() {
        return "SET LOCAL optimizer = off" + (this == V6 ? "" : "; " + Flavour.super.settings());
    }

    /** The resource manager decides it here. */
    @Override
    public String workMemory() {
        return "NULL";
    }

    static String distribution(List<String> columns) {
        return columns.isEmpty() ? "DISTRIBUTED RANDOMLY" : "DISTRIBUTED BY (" + Sql.names(columns) + ")";
    }

    /** A replicated table gets position 0, which names no column and so differs from every spec. */
    @Override
    public Optional<String> placementQuery(String condition) {
        return Optional.of("""
                SELECT c.relname, CASE p.policytype WHEN 'r' THEN '0' ELSE coalesce(p.distkey::text, '') END, %s
                FROM pg_class c
                LEFT JOIN gp_distribution_policy p ON p.localoid = c.oid
                WHERE c.relkind IN ('r', 'p') AND %s""".formatted(storageSql, condition));
    }

    /** Version 6 cannot be told to, and on 7 it is untested. */
    @Override
    public boolean keepsPlans() {
        return false;
    }

    @Override
    public boolean addressesRows() {
        return false;
    }

    /** Each segment counts its own. */
    @Override
    public boolean hasOneTransactionCounter() {
        return false;
    }

    /** There is no concurrent build, and UPDATE and DELETE take a lock that a validation holds up. */
    @Override
    public boolean scansBesideWriters() {
        return false;
    }

    @Override
    public void requireUnique(Index index, List<String> distributedBy) {
        if (distributedBy.isEmpty() || !index.columns().containsAll(distributedBy)) {
            throw new InvalidSpecException(
                    "spec.indexes",
                    "Greenplum keeps " + index.name() + " unique only if it has every column of distributedBy",
                    "add those, or declare a SnapshotTable, whose commits check any unique index");
        }
    }

    /** A native type gets its values as text. Version 6 hands {@code extra_float_digits} to only some of a segment's processes. */
    @Override
    public void requireNativeTypes(Shape shape) {
        for (Column column : shape.columns()) {
            LogicalType.Kind kind = column.type().element().kind();
            if (this == V6
                    && column.isNative(Dbms.POSTGRESQL)
                    && (kind == LogicalType.Kind.FLOAT || kind == LogicalType.Kind.DOUBLE)) {
                throw new InvalidSpecException(
                        "spec.columns[" + shape.columns().indexOf(column) + "].nativeType.postgresql",
                        "Greenplum 6 would round a " + column.type() + " on its way to a native type",
                        "remove it, or use Greenplum 7");
            }
        }
    }

    @Override
    public boolean locksViews() {
        return this != V6;
    }

    @Override
    public boolean trustsChecks() {
        return this != V6;
    }

    @Override
    public String overridingIdentity() {
        return this == V6 ? "" : Flavour.super.overridingIdentity();
    }

    @Override
    public boolean rewrites(PhysicalTable table, Change change) {
        if (!(change instanceof Change.AddColumn add)) {
            return APPEND_OPTIMISED.contains(table.storage());
        }
        return this == V6
                ? add.column().defaultValue() != null || APPEND_OPTIMISED.contains(table.storage())
                : table.storage().equals(COLUMNAR);
    }

    @Override
    public SurroundingSteps surrounding(Migration migration, PhysicalTable desired) {
        return new Rearrangement(this, migration, desired).surrounding();
    }

    @Override
    public String steady(String message) {
        return SEGMENT.matcher(message).replaceAll("");
    }
}
