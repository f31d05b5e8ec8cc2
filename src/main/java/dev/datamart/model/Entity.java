package dev.datamart.model;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A validated table declaration of any of the four kinds. Only a proxy table's names can have upper case. */
public record Entity(
        EntityId id,
        String schema,
        String table,
        Shape shape,
        List<String> datasources,
        Access access,
        Policy policy,
        List<RetentionRule> retention,
        boolean keepDeleted,
        @Nullable ViewQuery query,
        List<String> optionalDatasources) {
    public Entity {
        datasources = List.copyOf(datasources);
        retention = List.copyOf(retention);
        optionalDatasources = List.copyOf(optionalDatasources);
    }

    /** Enough to find an entity's tables, for work that takes the columns from their bookkeeping. */
    public static Entity bare(EntityId id, String schema, String table, List<String> datasources, boolean keepDeleted) {

        return new Entity(
                id,
                schema,
                table,
                Shape.NONE,
                datasources,
                Access.NONE,
                Policy.DEFAULT,
                List.of(),
                keepDeleted,
                null,
                List.of());
    }

    public EntityKind kind() {
        return id.kind();
    }

    /** Whether it has {@code t_as_of} and {@code t_changes}. */
    public boolean exposesHistory() {
        return kind() == EntityKind.LOGICAL_TABLE || (query != null && query.exposesHistory());
    }

    /** Whether no commit goes on without this datasource. */
    public boolean requires(String datasource) {
        return datasources.contains(datasource) && !optionalDatasources.contains(datasource);
    }

    /** The roles that may see every version. Those of a view may only if it exposes its history. */
    public List<String> readersOfThePast(Access granted) {
        return kind() == EntityKind.MATERIALIZED_VIEW && !exposesHistory() ? List.of() : granted.withHistory();
    }

    /** The datasources that must hold tables: the listed ones, then those that only receive cooled history. */
    public List<String> placedOn() {
        return Stream.concat(
                        datasources.stream(),
                        retention.stream().filter(RetentionRule::cools).map(RetentionRule::coolTo))
                .distinct()
                .toList();
    }

    public Optional<RetentionRule> ruleFor(String datasource) {
        return retention.stream()
                .filter(rule -> rule.datasource().equals(datasource))
                .findFirst();
    }

    /** Returns it with the default rule of each datasource for which it has none, if the operator keeps its history. */
    public Entity withDefaultRules(Function<String, Optional<RetentionRule>> defaults) {
        if (!kind().keepsHistory() || policy.management() != Policy.Management.FULL) {
            return this;
        }
        List<RetentionRule> rules = Stream.concat(
                        retention.stream(),
                        datasources.stream()
                                .filter(name -> ruleFor(name).isEmpty())
                                .flatMap(name -> defaults.apply(name).stream()))
                .toList();
        return new Entity(
                id, schema, table, shape, datasources, access, policy, rules, keepDeleted, query, optionalDatasources);
    }

    public Entity withShape(Shape other) {
        return new Entity(
                id,
                schema,
                table,
                other,
                datasources,
                access,
                policy,
                retention,
                keepDeleted,
                query,
                optionalDatasources);
    }
}
