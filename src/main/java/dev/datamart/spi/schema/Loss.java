package dev.datamart.spi.schema;

import dev.datamart.model.physical.TableNames;
import dev.datamart.state.TableState;
import java.util.Collection;
import java.util.List;

/**
 * Something that held rows or values on a node, and is gone.
 *
 * @param table the physical table that it is, or was a part of
 * @param what for a person, such as {@code sales_actual.note} or {@code partition 202601 of sales_actual}
 * @param acceptance the statements that remove its traces once a person has decided to go on without it
 * @param before for a part of a cold table, the {@code sys_to} that all of its versions were below
 */
public record Loss(String table, String what, List<String> acceptance, long before) {
    public Loss {
        acceptance = List.copyOf(acceptance);
    }

    public Loss(String table, String what, List<String> acceptance) {
        this(table, what, acceptance, Long.MAX_VALUE);
    }

    public Loss(String table, String what) {
        this(table, what, List.of());
    }

    /** Returns what these entities have lost with their schema's log. The next {@link Session#read} makes it again. */
    public static List<Loss> ofLog(Collection<TableState> states) {
        return states.stream()
                .filter(state -> state.progress().lastCn() > 0)
                .map(state -> new Loss(TableNames.actual(state.table()), "the commit log"))
                .toList();
    }
}
