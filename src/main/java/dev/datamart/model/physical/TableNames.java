package dev.datamart.model.physical;

import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import java.util.Optional;
import java.util.regex.Pattern;

/** How the layout names an entity's physical tables. Each starts with the entity's table name. */
public final class TableNames {
    private static final String COLD = "_history_";
    private static final Pattern SUFFIX = Pattern.compile("_(actual|staging|history|shard|buffer|as_of)(_.*)?$");

    private TableNames() {}

    public static String actual(String table) {
        return table + "_actual";
    }

    /** The table that holds the current rows. */
    public static String main(Entity entity) {
        return entity.kind() == EntityKind.PROXY_TABLE ? entity.table() : actual(entity.table());
    }

    /** Where {@code t_actual} is copied to for a new design. */
    public static String draft(String table) {
        return "_datamart_draft_" + Digest.shorten(table, 40);
    }

    public static String staging(String table) {
        return table + "_staging";
    }

    public static String history(String table) {
        return table + "_history";
    }

    public static String asOf(String table) {
        return table + "_as_of";
    }

    public static String asOfCn(String table) {
        return asOf(table) + "_cn";
    }

    public static String versions(String table) {
        return table + "_versions";
    }

    public static String changes(String table) {
        return table + "_changes";
    }

    public static String commits(String table) {
        return table + "_commits";
    }

    public static String cold(String table, String sourceAlias) {
        return table + COLD + sourceAlias;
    }

    /** The alias that a cold table of this entity is named after, if the name is that of one. */
    public static Optional<String> coldSource(String table, String physicalName) {
        String start = table + COLD;
        return physicalName.startsWith(start) ? Optional.of(physicalName.substring(start.length())) : Optional.empty();
    }

    /** What the names of two entities have in common whenever their physical names can meet. */
    public static String root(String table) {
        return SUFFIX.matcher(table).replaceFirst("");
    }
}
