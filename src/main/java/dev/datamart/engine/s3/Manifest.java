package dev.datamart.engine.s3;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.datamart.error.EngineException;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.state.Fence;
import dev.datamart.state.TableState;
import dev.datamart.state.format.ShapeText;
import dev.datamart.state.format.TableStateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one object that has an entity's state and lists the files of its cold tables. It is replaced only if it is still as it was read,
 * so each change of it is a transaction that also checks the fence.
 *
 * @param tag the store's; empty while there is no such object
 */
record Manifest(
        ObjectStore store,
        String schema,
        String table,
        Optional<String> tag,
        Optional<TableState> state,
        SortedMap<String, Archive> archives) {
    static final String SUFFIX = ".json";

    private static final Pattern OWN_NAME = Pattern.compile("_?(\\d{10})(-[0-9a-f]{16}\\.parquet|\\.committed)");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** @param revision makes each text differ from all before it, and so its tag too */
    private record Stored(String revision, TableStateRow state, SortedMap<String, StoredArchive> tables) {}

    private record StoredArchive(long generation, List<String> layouts, List<Segment> files) {}

    static String directory(String schema) {
        return schema + "/_datamart/";
    }

    static Manifest read(ObjectStore store, String schema, String table) {
        String key = directory(schema) + table + SUFFIX;
        Optional<ObjectStore.Document> document = store.read(key);
        if (document.isEmpty()) {
            return new Manifest(store, schema, table, Optional.empty(), Optional.empty(), new TreeMap<>());
        }
        Stored stored;
        SortedMap<String, Archive> archives = new TreeMap<>();
        try {
            stored = JSON.readValue(document.get().text(), Stored.class);
            requireNonNull(stored.state());
            stored.tables()
                    .forEach((name, archive) -> archives.put(
                            name,
                            new Archive(
                                    archive.generation(),
                                    archive.layouts().stream()
                                            .map(ShapeText::read)
                                            .toList(),
                                    archive.files())));
        } catch (JsonProcessingException | RuntimeException unreadable) {
            throw new EngineException(
                    EngineException.Kind.FENCED,
                    store.url(key) + " is damaged, or of a later release; restore it, or upgrade",
                    unreadable);
        }
        return new Manifest(
                store,
                schema,
                table,
                Optional.of(document.get().tag()),
                Optional.of(stored.state().toState()),
                archives);
    }

    /** Reads it for a change, and throws unless the state is exactly as the fence has it. */
    static Manifest fenced(ObjectStore store, Fence fence) {
        Manifest manifest = read(store, fence.entity().schema(), fence.entity().table());
        fence.verify(fence.states().firstKey(), manifest.state);
        return manifest;
    }

    Manifest reread() {
        return read(store, schema, table);
    }

    Archive archive(String name) {
        return Optional.ofNullable(archives.get(name))
                .orElseThrow(() -> new EngineException(
                        EngineException.Kind.REJECTED, "there is no cold table " + schema + "." + name));
    }

    /** Returns the key of a file of a cold table, or with an empty name that of its directory. */
    String key(String archive, String file) {
        return schema + "/" + archive + "/" + file;
    }

    /** Lists what changes have stored in a cold table's directory. Throws if that has come beyond this generation. */
    List<String> ownFiles(String archive, long generation) {
        return requireCurrent(archive, generation, store.keysEverUsed(key(archive, "")));
    }

    /**
     * Takes keys in a cold table's directory, and returns the names of those that are ours. Throws for one that only a later manifest can
     * know, since this one would pass over its versions, or have them deleted.
     */
    List<String> requireCurrent(String archive, long generation, List<String> keys) {
        String directory = key(archive, "");
        List<String> names = new ArrayList<>();
        for (String key : keys) {
            Matcher name = OWN_NAME.matcher(key.substring(directory.length()));
            if (name.matches()) {
                if (Long.parseLong(name.group(1)) > generation && reread().tag.equals(tag)) {
                    throw new EngineException(
                            EngineException.Kind.FENCED,
                            store.url(directory) + " has files that are newer than its manifest "
                                    + store.url(directory(schema) + table + SUFFIX)
                                    + "; restore the latest one, or move those files away");
                }
                names.add(name.group());
            }
        }
        return names;
    }

    Manifest with(TableState next) {
        return new Manifest(store, schema, table, tag, Optional.of(next), archives);
    }

    Manifest with(String name, Archive archive) {
        Manifest more = without(name);
        more.archives.put(name, archive);
        return more;
    }

    Manifest without(String name) {
        SortedMap<String, Archive> rest = new TreeMap<>(archives);
        rest.remove(name);
        return new Manifest(store, schema, table, tag, state, rest);
    }

    /** Stores it in place of the one that was read, or throws. After a failure it may have been stored all the same. */
    void write() {
        SortedMap<String, StoredArchive> tables = new TreeMap<>();
        archives.forEach((name, archive) -> tables.put(
                name,
                new StoredArchive(
                        archive.generation(),
                        archive.layouts().stream().map(ShapeText::of).toList(),
                        archive.segments())));
        try {
            String text = JSON.writeValueAsString(
                    new Stored(UUID.randomUUID().toString(), TableStateRow.of(state.orElseThrow()), tables));
            if (!store.replace(directory(schema) + table + SUFFIX, tag, text)) {
                throw TableState.changedMeanwhile();
            }
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a manifest is plain data", e);
        }
    }

    void delete() {
        store.purge(directory(schema) + table + SUFFIX);
    }
}
