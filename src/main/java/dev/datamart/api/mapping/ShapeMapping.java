package dev.datamart.api.mapping;

import dev.datamart.api.spec.ColumnSpec;
import dev.datamart.api.spec.EntitySpec;
import dev.datamart.api.spec.IndexSpec;
import dev.datamart.api.spec.VersionedSpec;
import dev.datamart.api.validation.Limits;
import dev.datamart.model.Column;
import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.LogicalType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks an entity's columns, key and indexes against each other. */
final class ShapeMapping {
    private static final Field COLUMNS = Field.SPEC.child("columns");
    private static final Field KEY = Field.SPEC.child("primaryKey");

    private final EntitySpec spec;
    private final boolean versioned;

    ShapeMapping(EntitySpec spec) {
        this.spec = spec;
        this.versioned = spec instanceof VersionedSpec;
    }

    Shape toShape() {
        if (spec.tableName() != null) {
            Field.SPEC.child("tableName").identifier(spec.tableName(), versioned);
        }
        List<String> key = KEY.names(spec.primaryKey(), Limits.KEY_COLUMNS, Field::identifier);
        List<Column> columns = columns(key);
        Map<String, LogicalType> types = columns.stream().collect(Collectors.toMap(Column::name, Column::type));
        KEY.check(!versioned || !key.isEmpty(), "is required: name the columns that identify a row");
        for (int i = 0; i < key.size(); i++) {
            LogicalType type = declared(KEY.at(i), key.get(i), types);
            KEY.at(i)
                    .check(
                            type.fitsInKey(),
                            "'" + key.get(i) + "' is " + type
                                    + ", which cannot be in a key: use another column or type");
        }
        checkFormerNames(columns, types.keySet());
        return new Shape(
                Field.SPEC.child("description").text(spec.description(), Limits.TEXT),
                columns,
                key,
                distribution(key),
                indexes(types),
                new DesignMapping(columns).toDesign(spec));
    }

    List<String> droppedColumns(Shape shape) {
        return Field.SPEC.child("droppedColumns").names(spec.droppedColumns(), Limits.COLUMNS, (field, text) -> {
            String name = columnName(field, text);
            field.check(
                    shape.column(name).isEmpty(),
                    "'" + name
                            + "' is still declared: remove it from spec.columns to drop it, or from here to keep it");
            field.check(
                    shape.columns().stream()
                            .noneMatch(column -> column.renamedFrom().contains(name)),
                    "'" + name + "' is also a column's renamedFrom: remove it from here to keep its data");
            return name;
        });
    }

    private List<Column> columns(List<String> key) {
        List<Column> columns =
                COLUMNS.list(spec.columns(), Limits.COLUMNS, (field, column) -> column(field, column, key));
        COLUMNS.check(!columns.isEmpty(), "is required: declare at least one column");
        COLUMNS.distinct(columns, ".name", Column::name);
        return columns;
    }

    private static void checkFormerNames(List<Column> columns, Set<String> declared) {
        Map<String, Field> seen = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Field field = COLUMNS.at(i).child("renamedFrom");
            for (String former : columns.get(i).renamedFrom()) {
                Field first = seen.putIfAbsent(former, field);
                if (first != null) {
                    throw field.invalid("'" + former + "' repeats " + first.path() + ": change or remove one of them");
                }
                field.check(
                        !declared.contains(former),
                        "'" + former + "' is still a declared column: remove that column, or renamedFrom");
            }
        }
    }

    private Column column(Field field, ColumnSpec column, List<String> key) {
        String name = columnName(field.child("name"), column.name());
        LogicalType type = field.child("type").parsed(column.type(), Limits.WORD, LogicalType::parse);
        boolean inKey = key.contains(name);
        boolean nullable = Objects.requireNonNullElse(column.nullable(), !inKey);
        field.child("nullable")
                .check(
                        !inKey || !nullable,
                        "a key column never takes NULL: remove nullable, or take the column out of spec.primaryKey");
        Field former = field.child("renamedFrom");
        return new ValueMapping(field, column, type)
                .complete(Column.of(name, type, nullable))
                .withDescription(field.child("description").text(column.description(), Limits.TEXT))
                .withRenamedFrom(
                        former.list(column.renamedFrom(), Limits.FORMER_NAMES, (at, text) -> columnName(former, text)));
    }

    private String columnName(Field field, @Nullable String text) {
        String name = field.identifier(text, versioned);
        if (versioned && SystemColumns.RESERVED.contains(name)) {
            throw field.invalid(
                    "'" + name + "' is reserved: use another name, since the layout uses " + VersionedSpec.RESERVED);
        }
        return name;
    }

    private List<String> distribution(List<String> key) {
        List<String> columns = Field.SPEC
                .child("distributedBy")
                .names(spec.distributedBy(), Limits.KEY_COLUMNS, (field, text) -> {
                    String name = field.identifier(text);
                    field.check(
                            key.contains(name),
                            "'" + name + "' is outside the key: use only columns of spec.primaryKey");
                    return name;
                });
        return columns.isEmpty() ? key : columns;
    }

    private List<Index> indexes(Map<String, LogicalType> types) {
        Field field = Field.SPEC.child("indexes");
        List<Index> indexes = field.list(spec.indexes(), Limits.INDEXES, (at, index) -> index(at, index, types));
        field.distinct(indexes, ".name", Index::name);
        field.distinct(indexes, ".columns", Index::columns);
        return indexes;
    }

    private static Index index(Field field, IndexSpec index, Map<String, LogicalType> types) {
        String name = field.child("name").identifier(index.name(), true);
        List<String> columns = field.child("columns").names(index.columns(), Limits.KEY_COLUMNS, (at, text) -> {
            String column = at.identifier(text);
            LogicalType type = declared(at, column, types);
            at.check(
                    type.kind() != LogicalType.Kind.JSON && !type.array(),
                    "'" + column + "' is " + type + ", which cannot be indexed: use another column");
            return column;
        });
        field.child("columns").check(!columns.isEmpty(), "is required: name at least one column");
        return new Index(name, columns, Boolean.TRUE.equals(index.unique()));
    }

    private static LogicalType declared(Field field, String column, Map<String, LogicalType> types) {
        LogicalType type = types.get(column);
        if (type == null) {
            throw field.invalid("column '" + column + "' is not declared: add it to spec.columns, or correct the name");
        }
        return type;
    }
}
