package dev.datamart.cli.command;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.EntityResource;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.spec.WriteOperationSpec;
import dev.datamart.api.validation.Choices;
import dev.datamart.api.validation.Limits;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.Deadline;
import dev.datamart.model.EntityId;
import dev.datamart.model.RowScope;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.Cursor;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a command asks of the operator, and the WriteOperation that says so. A null is the default.
 *
 * @param verb with the first table's name, it names the operation
 */
record WriteRequest(
        String verb,
        List<Target> targets,
        @Nullable String comment,
        @Nullable String id,
        boolean dryRun) {
    private static final String HEARTBEAT_TIMEOUT = "40s";

    /** What is asked for one table. */
    record Target(
            ClusterTable table,
            @Nullable String mode,
            @Nullable String intake,
            Opening opening,
            Rows rows) {
        EntityId id() {
            return table.resource().id();
        }
    }

    /**
     * What must be said of a table before its operation opens.
     *
     * @param cursor the name of the cursor to read from, and to store
     */
    record Opening(
            RowScope scope, boolean spareKeys, @Nullable String cursor) {
        static final Opening PLAIN = new Opening(RowScope.ALL, false, null);
    }

    /**
     * A table's part of an open operation.
     *
     * @param cursor the stored value of the cursor that was named
     * @param requireOpen is to be run now and then, and throws once the operation has ended
     */
    record Opened(TableReplica intake, long cn, @Nullable String cursor, Runnable requireOpen) {}

    /** Sends one table's rows to its load table. */
    interface Rows {
        Batch load(Opened opened);
    }

    /**
     * What is said of one table's rows when their commit is asked for.
     *
     * @param limitReason why {@code maxDeleted} is what it is, where the user did not give it
     */
    record Batch(
            Loader.Loaded loaded,
            WriteOperationSpec.@Nullable Missing missing,
            @Nullable String maxDeleted,
            @Nullable String limitReason,
            @Nullable Cursor cursor) {
        static Batch of(long rows, @Nullable Cursor cursor) {
            return new Batch(new Loader.Loaded(rows, rows, 0, false, List.of()), null, null, null, cursor);
        }
    }

    WriteRequest(String verb, List<Target> targets, @Nullable String comment) {
        this(verb, targets, comment, null, false);
    }

    EntityResource<?> firstTable() {
        return targets.get(0).table().resource();
    }

    /** Given a failure, it returns an operation that only reports it. */
    WriteOperation resource(String name, Deadline deadline, Optional<String> user, @Nullable String failure) {
        WriteOperation operation = new WriteOperation();
        // An installation with a selector needs the labels. The annotations keep Argo CD, which may track one of the
        // labels, from pruning the operation.
        operation.setMetadata(new ObjectMetaBuilder()
                .withNamespace(firstTable().id().namespace())
                .withName(name)
                .withLabels(firstTable().getMetadata().getLabels())
                .addToAnnotations("argocd.argoproj.io/compare-options", "IgnoreExtraneous")
                .addToAnnotations("argocd.argoproj.io/sync-options", "Prune=false")
                .build());
        ObjectNode spec = tables(List.of())
                .put("valuesChecked", true)
                .put("timeout", deadline.allowed())
                .put("heartbeatTimeout", HEARTBEAT_TIMEOUT)
                .put(
                        "author",
                        user.filter(author -> author.length() <= Limits.RESOURCE_NAME)
                                .orElse(null))
                .put("comment", comment)
                .put("id", id)
                .put("dryRun", dryRun ? Boolean.TRUE : null)
                .put("state", failure == null ? null : "Abort")
                .put("failure", failure);
        operation.setSpec(new ObjectMapper().convertValue(spec, WriteOperationSpec.class));
        return operation;
    }

    /** Returns the merge patch that asks for the commit. It has every table's whole entry, since it replaces a list whole. */
    String commit(List<Batch> batches) {
        ObjectNode change = JsonNodeFactory.instance.objectNode();
        return change.set("spec", tables(batches).put("state", "Commit")).toString();
    }

    /** Takes no batches before the rows are loaded. */
    private ObjectNode tables(List<Batch> batches) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        for (int i = 0; i < targets.size(); i++) {
            Target target = targets.get(i);
            ObjectNode entry =
                    targets.size() == 1 ? spec : spec.withArray("tables").addObject();
            (targets.size() == 1 ? spec.putObject("table") : entry)
                    .put("kind", target.id().kind().label())
                    .put("name", target.id().name());
            putAny(entry, "intake", target.intake());
            putAny(entry, "mode", target.mode());
            target.opening()
                    .scope()
                    .texts()
                    .forEach(condition -> entry.withArray("where").add(condition));
            if (target.opening().spareKeys()) {
                entry.put("spareKeys", true);
            }
            if (target.opening().cursor() != null) {
                entry.putObject("cursor").put("name", target.opening().cursor());
            }
            if (!batches.isEmpty()) {
                describe(batches.get(i), entry);
            }
        }
        return spec;
    }

    private static void describe(Batch batch, ObjectNode entry) {
        entry.put("expectedRows", batch.loaded().sent());
        putAny(entry, "missing", batch.missing() == null ? null : Choices.label(batch.missing()));
        putAny(entry, "maxDeleted", batch.maxDeleted());
        batch.loaded().columns().forEach(column -> entry.withArray("columns").add(column));
        if (batch.cursor() != null) {
            putAny(
                    entry.putObject("cursor").put("name", batch.cursor().name()),
                    "value",
                    batch.cursor().value());
        }
    }

    private static void putAny(ObjectNode object, String field, @Nullable String value) {
        if (value != null) {
            object.put(field, value);
        }
    }
}
