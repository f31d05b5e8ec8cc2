package dev.datamart.converge;

import dev.datamart.engine.Claim;
import dev.datamart.model.Access;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.Index;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.PhysicalIndex;
import dev.datamart.model.PhysicalTable;
import dev.datamart.model.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Finds the entity that fits one table on as many of its datasources as possible. */
final class ImportSearch {
    private final List<ImportSite> sites;
    private final UnaryOperator<Entity> asDeclared;
    private final Map<String, String> misfits = new HashMap<>();

    ImportSearch(List<ImportSite> sites, UnaryOperator<Entity> asDeclared) {
        this.sites = sites;
        this.asDeclared = asDeclared;
    }

    /** Takes the kinds to try, the likeliest first, as entities without a shape. */
    Optional<Entity> best(List<Entity> blanks) {
        Entity best = null;
        for (Entity blank : blanks) {
            for (Shape shape : shapes(blank)) {
                Entity guess = blank.withShape(shape);
                List<String> fitting = sites.stream()
                        .filter(site -> fits(guess, site))
                        .map(ImportSite::name)
                        .toList();
                if (fitting.size() == sites.size()) {
                    return Optional.of(on(guess, fitting));
                }
                if (fitting.size() > (best == null ? 0 : best.datasources().size())) {
                    best = on(guess, fitting);
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** Why the first guess that failed on this datasource did. */
    String misfit(ImportSite site) {
        return misfits.getOrDefault(site.name(), "it matches no layout");
    }

    boolean fitsEverywhere(Entity entity) {
        return sites.stream()
                .filter(site -> entity.datasources().contains(site.name()))
                .allMatch(site -> fits(entity, site));
    }

    /** The entity with one more index, if every one of its datasources has that index. */
    Optional<Entity> withIndex(Entity entity, PhysicalTable table, PhysicalIndex index) {
        Shape shape = entity.shape();
        return ImportDraft.indexNames(table, index).stream()
                .map(name -> Stream.concat(shape.indexes().stream(), Stream.of(new Index(name, index.columns())))
                        .toList())
                .map(indexes -> entity.withShape(new Shape(
                        shape.description(), shape.columns(), shape.primaryKey(), shape.distributedBy(), indexes)))
                .filter(this::fitsEverywhere)
                .findFirst();
    }

    /**
     * Recorded shapes, then each datasource's own. One DBMS may know the types and another the distribution, and a
     * comment may be missing on some, so those are tried in every pairing.
     */
    private Set<Shape> shapes(Entity blank) {
        List<Shape> drafts = new ArrayList<>();
        Set<Shape> shapes = new LinkedHashSet<>();
        for (ImportSite site : sites) {
            site.claim(blank.table()).map(Claim::applied).ifPresent(applied -> shapes.add(applied.shape()));
            try {
                drafts.add(ImportDraft.shape(site, blank));
            } catch (InvalidSpecException impossible) {
                misfits.putIfAbsent(site.name(), String.valueOf(impossible.getMessage()));
            }
        }
        List<List<String>> distributions = Stream.concat(drafts.stream(), shapes.stream())
                .map(Shape::distributedBy)
                .distinct()
                .toList();
        for (boolean described : List.of(true, false)) {
            drafts.forEach(draft ->
                    distributions.forEach(distribution -> shapes.add(variant(draft, distribution, described))));
        }
        return shapes;
    }

    private static Shape variant(Shape draft, List<String> distribution, boolean described) {
        List<Column> columns = draft.columns().stream()
                .map(column -> described
                        ? column
                        : new Column(column.name(), column.type(), column.nullable(), column.defaultValue(), "", null))
                .toList();
        return new Shape(described ? draft.description() : "", columns, draft.primaryKey(), distribution, List.of());
    }

    private boolean fits(Entity guess, ImportSite site) {
        Optional<String> misfit;
        try {
            misfit = site.misfit(asDeclared.apply(on(guess, List.of(site.name()))));
        } catch (InvalidSpecException invalid) {
            misfit = Optional.of(String.valueOf(invalid.getMessage()));
        }
        misfit.ifPresent(reason -> misfits.putIfAbsent(site.name(), reason));
        return misfit.isEmpty();
    }

    private static Entity on(Entity entity, List<String> datasources) {
        return new Entity(
                entity.id(),
                entity.schema(),
                entity.table(),
                entity.shape(),
                datasources,
                Access.NONE,
                entity.policy(),
                List.of(),
                false,
                null);
    }
}
