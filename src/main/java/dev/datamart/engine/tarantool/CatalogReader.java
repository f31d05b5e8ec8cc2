package dev.datamart.engine.tarantool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.ClaimRow;
import dev.datamart.engine.Scope;
import dev.datamart.model.Grant;
import dev.datamart.model.PhysicalIndex;
import dev.datamart.model.PhysicalKey;
import dev.datamart.model.PhysicalTable;
import dev.datamart.model.Structure;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Leftover;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Asks {@code catalog.lua} for a scope, and turns its answer into the model. */
final class CatalogReader {
    private final SpaceNames names;
    private final Scope scope;

    record Answer(List<Space> spaces, List<String> copies, List<ObjectNode> claims) {}

    record Space(
            String name,
            String engine,
            List<Field> format,
            List<SpaceIndex> indexes,
            List<Privilege> grants,
            List<String> attachments) {}

    record SpaceIndex(boolean primary, String name, List<String> fields, String options) {}

    record Privilege(String role, String privilege) {}

    CatalogReader(SpaceNames names, Scope scope) {
        this.names = names;
        this.scope = scope;
    }

    JsonNode request() {
        return Json.object()
                .put("spaces", names.space(scope.root()))
                .put("copies", names.copy(scope.root()))
                .put("entities", names.space(ClaimRow.TABLE))
                .put("root", scope.root());
    }

    Catalog catalog(JsonNode tree) {
        Answer answer = Json.read(tree, Answer.class);
        List<PhysicalTable> tables = new ArrayList<>();
        List<Grant> grants = new ArrayList<>();
        List<Dependent> dependents = new ArrayList<>();
        for (Space space : answer.spaces()) {
            String table = names.table(space.name());
            if (scope.covers(table) && !SpaceNames.isInternal(space.name())) {
                tables.add(table(table, space));
                space.grants().stream()
                        .sorted(Comparator.comparing(Privilege::role))
                        .forEach(grant -> grants.add(new Grant(table, grant.role(), grant.privilege())));
                space.attachments()
                        .forEach(what -> dependents.add(new Dependent(table, what + " on " + space.name(), List.of())));
            }
        }
        List<Claim> claims = answer.claims().stream()
                .map(Json::toRow)
                .filter(row -> scope.covers(row.tableName()))
                .map(ClaimRow::toClaim)
                .toList();
        List<Leftover> leftovers = answer.copies().stream()
                .map(copy -> new Leftover(copy.substring(names.copy("").length()), copy))
                .filter(leftover -> scope.covers(leftover.table()))
                .toList();
        return new Catalog(new Structure(tables, List.of(), grants), claims, dependents, leftovers);
    }

    private static PhysicalTable table(String name, Space space) {
        PhysicalKey key = space.indexes().stream()
                .filter(SpaceIndex::primary)
                .map(index -> new PhysicalKey(index.name(), index.fields()))
                .findFirst()
                .orElse(PhysicalKey.NONE);
        List<PhysicalIndex> indexes = space.indexes().stream()
                .filter(index -> !index.primary())
                .map(index -> new PhysicalIndex(index.name(), index.fields(), index.options(), true))
                .sorted(Comparator.comparing(PhysicalIndex::name))
                .toList();
        String storage = space.engine().equals("memtx") ? "" : space.engine();
        return new PhysicalTable(
                name, space.format().stream().map(Field::column).toList(), key, indexes, List.of(), storage, "");
    }
}
