package dev.datamart.engine;

import dev.datamart.model.Structure;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Leftover;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What a node really has within a {@link Scope}, without the operator's own {@code _datamart} tables.
 * Every list is in a stable order, the same for any scope, so equal states give equal catalogs.
 */
public record Catalog(Structure structure, List<Claim> claims, List<Dependent> dependents, List<Leftover> leftovers) {
    public static final Catalog EMPTY = new Catalog(Structure.EMPTY, List.of(), List.of(), List.of());

    public Catalog {
        claims = List.copyOf(claims);
        dependents = List.copyOf(dependents);
        leftovers = List.copyOf(leftovers);
    }

    public Optional<Claim> claim(String table) {
        return claims.stream().filter(claim -> claim.table().equals(table)).findFirst();
    }

    /** The part that concerns the entity with this table name and these physical names. */
    public Catalog about(String table, Collection<String> names) {
        return new Catalog(
                structure.only(names),
                claims.stream()
                        .filter(claim -> claim.table().equals(table)
                                || !Collections.disjoint(names, claim.holdings().objects()))
                        .toList(),
                dependents.stream()
                        .filter(dependent -> names.contains(dependent.object()))
                        .toList(),
                leftovers.stream()
                        .filter(leftover -> names.contains(leftover.table()))
                        .toList());
    }
}
