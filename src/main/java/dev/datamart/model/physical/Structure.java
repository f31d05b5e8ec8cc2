package dev.datamart.model.physical;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tables, views and grants in one schema of one node: the one form for both sides of a comparison. */
public record Structure(List<PhysicalTable> tables, List<PhysicalView> views, List<Grant> grants) {
    public static final Structure EMPTY = new Structure(List.of(), List.of(), List.of());

    public Structure {
        tables = List.copyOf(tables);
        views = List.copyOf(views);
        grants = List.copyOf(grants);
    }

    public Optional<PhysicalTable> table(String name) {
        return tables.stream().filter(table -> table.name().equals(name)).findFirst();
    }

    public Optional<PhysicalView> view(String name) {
        return views.stream().filter(view -> view.name().equals(name)).findFirst();
    }

    public List<String> tableNames() {
        return tables.stream().map(PhysicalTable::name).toList();
    }

    /** The names of the tables, then of the views. */
    public List<String> names() {
        return Stream.concat(tableNames().stream(), views.stream().map(PhysicalView::name))
                .toList();
    }

    /** Those of the roles that have a grant on the object. */
    public List<String> granted(String object, List<String> roles) {
        return roles.stream()
                .filter(role -> grants.stream()
                        .anyMatch(grant ->
                                grant.object().equals(object) && grant.role().equals(role)))
                .toList();
    }

    /** The part made of these tables and views. */
    public Structure only(Collection<String> names) {
        return new Structure(
                tables.stream().filter(table -> names.contains(table.name())).toList(),
                views.stream().filter(view -> names.contains(view.name())).toList(),
                grants.stream()
                        .filter(grant -> grant.object().equals(Grant.SCHEMA) || names.contains(grant.object()))
                        .toList());
    }
}
