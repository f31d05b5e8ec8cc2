package dev.datamart.ingest;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A field that says what happened to its row, in the spellings of the tools that capture changes. */
public record OpColumn(String name) {
    /** What a row of a batch of changes does. */
    enum Op {
        UPSERT(
                "c r i u +i +u create read snapshot insert inserted update updated upsert replace update_postimage update_after"),
        DELETE("d -d delete deleted remove"),
        PREIMAGE("-u update_preimage update_before");

        private final String words;

        Op(String words) {
            this.words = words;
        }
    }

    private static final Map<String, Op> WORDS = Stream.of(Op.values())
            .flatMap(op -> Stream.of(op.words.split(" ")).map(word -> Map.entry(word, op)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final Map<String, Op> DELETED_FLAG = Map.of(
            "true", Op.DELETE, "t", Op.DELETE, "1", Op.DELETE, "false", Op.UPSERT, "f", Op.UPSERT, "0", Op.UPSERT);

    private static final Map<String, Op> SQL_SERVER =
            Map.of("1", Op.DELETE, "2", Op.UPSERT, "3", Op.PREIMAGE, "4", Op.UPSERT, "5", Op.UPSERT);

    /** Those of our feed, of Delta Lake's feed, and of the physical tables. */
    private static final Set<String> MARKERS = Set.of(FeedColumns.CHANGE, "_change_type", "sys_op");

    /** Delta Lake and Snowflake give their changes in no order. */
    private static final Set<String> UNORDERED = Set.of("_change_type", "metadata$action");

    public OpColumn {
        name = name.strip().toLowerCase(Locale.ROOT);
    }

    /** Returns whether the tools that use this name write the changes in the order in which they happened. */
    public boolean isInOrder() {
        return !UNORDERED.contains(name);
    }

    /** Returns whether it is read even where it is not asked for, since a deleted row would otherwise be written as a live one. */
    boolean isMarker() {
        return MARKERS.contains(name);
    }

    /** A digit or a boolean means something else in each tool, so the field's name must tell what. */
    Optional<Op> read(@Nullable String text) {
        String word = text == null ? "" : text.strip().toLowerCase(Locale.ROOT);
        Map<String, Op> codes = name.equals("__$operation")
                ? SQL_SERVER
                : name.equals("sys_op") || name.endsWith("deleted") ? DELETED_FLAG : Map.of();
        if (word.isEmpty() && name.equals("sys_op")) {
            return Optional.of(Op.UPSERT);
        }
        return Optional.ofNullable(codes.getOrDefault(word, WORDS.get(word)));
    }
}
