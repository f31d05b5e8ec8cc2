package dev.datamart.engine.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.cli.manifest.Document;
import dev.datamart.spi.Server;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.testing.Interruptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;

/** A bucket in this process. A process can be stopped behind each object that it stores or deletes. */
class MemoryBucket implements ObjectStore, Server {
    private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

    @Override
    public String name() {
        return "bucket";
    }

    @Override
    public ServerInfo probe() {
        return new ServerInfo("Memory 1", "none", "memory-bucket", true, List.of());
    }

    @Override
    public String url(String key) {
        return "s3://memory/" + key;
    }

    @Override
    public List<Entry> list(String start) {
        return objects.subMap(start, start + Character.MAX_VALUE).entrySet().stream()
                .map(object -> new Entry(object.getKey(), object.getValue().length))
                .toList();
    }

    @Override
    public Optional<Document> read(String key) {
        return Optional.ofNullable(objects.get(key))
                .map(bytes -> new Document(
                        new String(bytes, UTF_8), UUID.nameUUIDFromBytes(bytes).toString()));
    }

    @Override
    public boolean replace(String key, Optional<String> tag, String text) {
        synchronized (this) {
            if (!read(key).map(Document::tag).equals(tag)) {
                return false;
            }
            objects.put(key, text.getBytes(UTF_8));
        }
        Interruptions.written();
        return true;
    }

    @Override
    public boolean download(String key, FileChannel file) {
        byte[] bytes = objects.get(key);
        try {
            return bytes != null && file.write(ByteBuffer.wrap(bytes)) == bytes.length;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void upload(String key, FileChannel file) {
        try {
            objects.put(key, Channels.newInputStream(file.position(0)).readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Interruptions.written();
    }

    @Override
    public List<String> keysEverUsed(String start) {
        return list(start).stream().map(Entry::key).toList();
    }

    @Override
    public void purge(String key) {
        objects.remove(key);
        Interruptions.written();
    }
}
