package dev.datamart.engine.tarantool.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.tarantool.client.Call;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.ddl.Casts;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.model.ValueRules;
import dev.datamart.plan.Conversion;
import dev.datamart.plan.Probe;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The calls of {@code probes.lua} that answer a {@link Probe}. */
public final class RowProbes {
    private RowProbes() {}

    public static Call call(SpaceNames names, Probe probe) {
        ObjectNode request = Json.object().put("space", names.space(probe.table()));
        if (probe instanceof Probe.AnyNull nulls) {
            return new Call("any_null", request.put("field", nulls.column()));
        }
        if (probe instanceof Probe.AnyMisfit misfit) {
            return misfit(
                    request,
                    misfit.column(),
                    misfit.conversion(),
                    FieldType.of(misfit.conversion().to()));
        }
        if (probe instanceof Probe.AnyAltered altered) {
            return misfit(
                    request,
                    altered.column(),
                    altered.conversion(),
                    FieldType.parse(altered.to().type()));
        }
        if (probe instanceof Probe.AnyBreach breach) {
            ValueRules rules = breach.declared().rules();
            UnaryOperator<String> stored =
                    value -> Casts.stored(breach.declared().type(), value);
            Optional.ofNullable(rules.min()).ifPresent(min -> request.put("min", stored.apply(min)));
            Optional.ofNullable(rules.max()).ifPresent(max -> request.put("max", stored.apply(max)));
            request.set("values", Json.tree(rules.values().stream().map(stored).toList()));
            return new Call("any_breach", request.put("field", breach.column()));
        }
        if (probe instanceof Probe.AnyDuplicate duplicate) {
            request.put("versioned", duplicate.versioned());
            return new Call("any_duplicate", request.set("fields", Json.tree(duplicate.columns())));
        }
        return new Call("any_tuple", request);
    }

    public static Call count(SpaceNames names, Probe.AnyNull nulls) {
        return new Call(
                "count_nulls",
                Json.object().put("space", names.space(nulls.table())).put("field", nulls.column()));
    }

    private static Call misfit(ObjectNode request, String field, Conversion conversion, FieldType to) {
        return new Call("any_misfit", request.put("field", field).set("cast", Casts.of(conversion, to)));
    }
}
