package dev.datamart.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * One object of a manifest file, as the JSON that kubectl would send.
 *
 * @param lines the line of each field, by a path such as {@code .spec.columns[2].type}; the document itself has the empty path.
 *     Empty for a document that a program has made.
 * @param root the path of this object, when it is an item of a list
 */
public record Document(String file, JsonNode tree, Map<String, Integer> lines, String root) {
    /** The one column of a view that declares none. */
    public static final String STAND_IN = "datamart_undeclared";

    Document item(int index) {
        return new Document(file, tree.path("items").path(index), lines, root + ".items[" + index + "]");
    }

    /**
     * Returns a view that declares no columns with a stand-in for them, so that its query can be asked what they are. Any other
     * document stays as it is.
     */
    public Document withStandInColumns() {
        JsonNode columns = tree.path("spec").path("columns");
        if (!tree.path("kind").asText().equalsIgnoreCase(EntityKind.MATERIALIZED_VIEW.label())
                || !tree.path("spec").hasNonNull("query")
                || !(columns.isMissingNode() || columns.isNull() || (columns.isArray() && columns.isEmpty()))) {
            return this;
        }
        JsonNode copy = tree.deepCopy();
        ObjectNode spec = copy.withObjectProperty("spec")
                .retain("schema", "tableName", "datasources", "sourceDatasource", "query", "sources");
        spec.putArray("columns").addObject().put("name", STAND_IN).put("type", "BIGINT");
        spec.putArray("primaryKey").add(STAND_IN);
        return new Document(file, copy, lines, root);
    }

    /** As {@code file:line}. A field that is missing has the line of what should contain it. */
    public String place(String field) {
        String path = field.isEmpty() ? root : root + "." + field;
        while (!lines.containsKey(path) && !path.isEmpty()) {
            path = path.substring(0, Math.max(0, Math.max(path.lastIndexOf('.'), path.lastIndexOf('['))));
        }
        return lines.isEmpty() ? file : file + ":" + lines.getOrDefault(path, 1);
    }

    public CommandException mistake(String field, String problem) {
        return new CommandException(place(field) + ": " + (field.isEmpty() ? "" : field + ": ") + problem);
    }

    /** Runs the work, and adds the file and line to an {@link InvalidSpecException}. */
    public <T> T checked(Supplier<T> work) {
        try {
            return work.get();
        } catch (InvalidSpecException invalid) {
            throw new CommandException(place(invalid.field()) + ": " + invalid.getMessage(), invalid);
        }
    }

    /** Refuses an edit of immutable fields as the API server would, since its plan would describe other tables. */
    public void requireUnchanged(Object liveSpec, String... fields) {
        JsonNode live = ResourceJson.MAPPER.valueToTree(liveSpec);
        for (String field : fields) {
            String before = live.path(field).textValue();
            if (!Objects.equals(before, tree.path("spec").path(field).textValue())) {
                throw mistake(
                        "spec." + field,
                        "is immutable, and in the cluster it is " + Objects.requireNonNullElse(before, "not set")
                                + ": restore that, or declare a new resource");
            }
        }
    }
}
