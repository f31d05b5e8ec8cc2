package dev.datamart.schema.importer;

import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Column;
import dev.datamart.model.Reason;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.NativeType;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.spi.Node;
import dev.datamart.spi.schema.TypeCatalog;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A datasource's types, each asked for once, since an import tries many guesses. */
final class KnownTypes implements TypeCatalog {
    private final ConnectedDatasource source;
    private final Node node;
    private final Map<String, Optional<NativeType>> found = new HashMap<>();

    KnownTypes(ConnectedDatasource source) {
        this.source = source;
        this.node = source.members().get(0).node();
    }

    @Override
    public Dbms dbms() {
        return types().dbms();
    }

    @Override
    public Optional<NativeType> find(String schema, String name) {
        try {
            return found.computeIfAbsent(name, any -> types().find(schema, name));
        } catch (EngineException failure) {
            throw new BlockedException(source.problemOf(node, failure), failure);
        }
    }

    @Override
    public LogicalType queried(NativeType type) {
        return types().queried(type);
    }

    @Override
    public boolean keepsDefault(Column column, NativeType type) {
        return types().keepsDefault(column, type);
    }

    @Override
    public Column withDefault(Column column, String observed) {
        return types().withDefault(column, observed);
    }

    private TypeCatalog types() {
        return node.types()
                .orElseThrow(() -> new BlockedException(
                        Problem.of(Reason.UNSUPPORTED_CHANGE, "the tables of this DBMS cannot be imported")));
    }
}
